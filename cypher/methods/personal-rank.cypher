// PersonalRank: a random walk that keeps restarting at the user or the basket.
// The graph is read once into lists of positions, and the walk is solved on those by conjugate
// gradients, round for round as the array engine does. It needs no plugin.
:param {user: "196", items: [], cart: {}, n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, alpha: 0.8, beta: 0.0, tol: 1e-6, steps: null};
// Number the items, list each user's likes, and turn those lists round for each item's fans.
// recgraph takes the "else" of each "if weighted" where every like weighs 1.
// Numbers are objects, and are read far faster when they lie side by side on the heap. So the
// lists share one object for each position, are copied once they are whole, and "+ 0" renews
// the numbers that other work has strewn about.
MATCH (item:Item)
WITH collect(item) AS items
WITH items, [i IN range(0, size(items) - 1) | i] AS I
CALL (*) {
  UNWIND I AS i
  WITH i, items[i] AS item
  MATCH (user)-[e:RATED]->(item)
  /* unless every event is a like of its own */
  WITH user, i,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  /* end of unless */
  WITH user, collect(i) AS liked /* if weighted */ , collect(w) AS ws /* else */
  WHERE user:User
  RETURN collect([i IN liked | i]) AS likes
    /* if weighted */ , collect([w IN ws | w + 0]) AS likeWeights /* else */
}
WITH *, [u IN range(0, size(likes) - 1) | u] AS U
CALL (*) {
  // A first list, of all items, gives a row to those that nobody likes.
  UNWIND [null] + U AS u
  WITH u, coalesce(likes[u], I) AS liked
  /* if weighted */ , likeWeights[u] AS ws
  UNWIND range(0, size(liked) - 1) AS k
  WITH liked[k] AS i, collect(u) AS liking, collect(ws[k]) AS ws
  /* else UNWIND liked AS i WITH i, collect(u) AS liking */ ORDER BY i
  RETURN collect([u IN liking | u]) AS fans
    /* if weighted */ , collect([w IN ws | w + 0]) AS fanWeights /* else */
}
WITH *,
  /* if weighted */ [ws IN fanWeights | reduce(t = 0.0, w IN ws | t + w)]
  /* else [liking IN fans | 1.0 * size(liking)] */ AS degree,
  /* if weighted */ [ws IN likeWeights | reduce(t = 0.0, w IN ws | t + w)]
  /* else [liked IN likes | 1.0 * size(liked)] */ AS userDegree
// The history is the user's likes and the basket. A pair weighs above 0 if it is a like, 0 if it
// is only seen, and below 0 if it is a dislike.
CALL () {
  CALL () {
    MATCH (:User {id: $user})-[e:RATED]->(item:Item)
    RETURN item,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    UNION ALL MATCH (item:Item) WHERE item.id IN $items
    RETURN item, coalesce($cart[toString(item.id)], 1.0) AS w
  }
  WITH item, max(w) AS w, min(w) AS worst WHERE w IS NOT NULL
  RETURN collect(CASE WHEN w > 0 THEN {item: item, value: w} END) AS history,
    collect(CASE WHEN worst < 0 OR NOT $include_seen THEN item END) AS hidden
}
// From a user the flow has made one hop when it reaches the history.
CALL (items, I, degree, history) {
  WITH (1 - $alpha) * CASE WHEN $user IS NULL THEN 1 ELSE $alpha END
    / reduce(total = 0.0, step IN history | total + step.value) AS share
  CALL (items, I, history) {
    UNWIND history AS step RETURN step.item AS item, null AS i, step.value AS value
    UNION ALL UNWIND I AS i RETURN items[i] AS item, i, 0.0 AS value
  }
  WITH item, max(i) AS i, sum(CASE WHEN value > 0 THEN value * share ELSE 0.0 END) AS restart
  WITH CASE WHEN degree[i] > 0 THEN restart ELSE 0.0 END AS restart ORDER BY i
  RETURN collect(restart) AS restart, sum(restart) AS mass
}
WITH *, $alpha ^ 2 AS damping, $steps IS NULL AS solving
// Find the items that the walk can reach, by spreading until no more are added.
// Reading labels lets a time limit stop it, as in the rounds below.
WITH *, reduce(s = {items: [x IN restart | x > 0], users: [u IN U | false], size: 0, grew: true},
  _ IN I | CASE WHEN NOT s.grew OR labels(items[0]) IS NULL THEN s ELSE
    [had IN [s.items] | [known IN [s.users] |
    [users IN [[u IN U | known[u] OR any(i IN likes[u] WHERE had[i])]] |
    [found IN [[i IN I | had[i] OR any(u IN fans[i] WHERE users[u])]] |
    [count IN [size([x IN found WHERE x])] |
      {items: found, users: users, size: count, grew: s.size < count < size(I)}
    ][0]][0]][0]][0]][0] END).items AS reached
// The slowest direction is an even level over those, and is solved first.
WITH *, reduce(total = 0.0, i IN I | total + CASE WHEN reached[i] THEN degree[i] ELSE 0 END) AS volume
WITH *, CASE WHEN solving AND volume > 0 THEN mass / volume ELSE 0.0 END AS level,
  [d IN degree | CASE WHEN d > 0 THEN 1.0 / d ELSE 0.0 END] AS perDegree
// r is the residual and d the direction. [x IN [value] | ...][0] gives a value a name.
// With $steps each round is a plain step of the walk instead. Neo4j enforces a time limit only
// when the graph is read, so each round reads the labels of an item.
WITH hidden, items, I, reached, degree, solving, reduce(
  s = {p: [i IN I | CASE WHEN reached[i] THEN level * degree[i] / (1 - damping) ELSE 0.0 END],
       r: [i IN I | restart[i] - CASE WHEN reached[i] THEN level * degree[i] ELSE 0.0 END],
       d: restart, size: 0.0, done: false},
  _ IN range(1, CASE WHEN solving THEN 10000 ELSE ($steps - 1) / 2 END) |
  CASE WHEN s.done OR labels(items[0]) IS NULL THEN s
  WHEN solving AND reduce(t = 0.0, x IN s.r | t + abs(x)) * damping <= $tol * (1 - damping)
    THEN {p: s.p, r: s.r, done: true}
  ELSE
    [p IN [s.p] | [r IN [s.r] | [before IN [s.d] |
    [size IN [reduce(t = 0.0, i IN I | t + r[i] * r[i] * perDegree[i])] |
    [keep IN [CASE WHEN solving AND s.size > 0 THEN size / s.size ELSE 0.0 END] |
    [d IN [[x IN [i IN I | r[i] * perDegree[i] + keep * before[i]] | x + 0]] |
    [atUsers IN [[x IN [u IN U |
      /* if weighted */ [is IN [likes[u]] | [ws IN [likeWeights[u]] |
        reduce(t = 0.0, k IN range(0, size(is) - 1) | t + ws[k] * d[is[k]])][0]][0]
      /* else reduce(t = 0.0, i IN likes[u] | t + d[i]) */ / userDegree[u]] | x + 0]] |
    [change IN [[i IN I | degree[i] * d[i] - damping *
      /* if weighted */ [us IN [fans[i]] | [ws IN [fanWeights[i]] |
        reduce(t = 0.0, k IN range(0, size(us) - 1) | t + ws[k] * atUsers[us[k]])][0]][0]
      /* else reduce(t = 0.0, u IN fans[i] | t + atUsers[u]) */]] |
    [step IN [CASE WHEN solving THEN size / reduce(t = 0.0, i IN I | t + d[i] * change[i])
      ELSE 1.0 END] |
      {p: [i IN I | p[i] + step * d[i] * degree[i]], r: [i IN I | r[i] - step * change[i]],
       d: d, size: size, done: false}
    ][0]][0]][0]][0]][0]][0]][0]][0]][0]
  END) AS walk
// After an odd number of steps the last of the flow has not yet restarted.
WITH *, walk.p AS p, walk.r AS r, CASE WHEN $steps % 2 = 1 THEN 1 - $alpha ELSE 1.0 END AS restarted
WITH hidden, items, I, [i IN I | CASE WHEN reached[i] THEN
  [x IN [p[i] + r[i] / restarted] | CASE WHEN solving AND x < 1e-30 THEN 1e-30 ELSE x END][0]
  / degree[i] ^ $beta END] AS scores
// Only scores above a power of ten that leaves enough of them need sorting.
WITH *, reduce(least = 0.0, cut IN [k IN range(1, 8) | 0.1 ^ k] |
  CASE WHEN least = 0 AND $only IS NULL
  AND size([x IN scores WHERE x >= cut]) >= $n + size(hidden) + size($exclude)
  THEN 0.99 * cut ELSE least END) AS least
UNWIND [i IN I WHERE scores[i] > least] AS i
WITH hidden, items[i] AS item, scores[i] AS score
// The cut compares nine significant digits, and then ids as text. Ids are read only for the best.
WITH hidden, item, score, 10 ^ (8 - floor(log10(score))) AS unit
WITH hidden, item, score, floor(score * unit + 0.5001) / unit AS rounded ORDER BY rounded DESC
WITH item, score, rounded, toString(item.id) AS id
WHERE NOT item IN hidden AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
RETURN id AS item, item.title AS title, score ORDER BY rounded DESC, id LIMIT $n
