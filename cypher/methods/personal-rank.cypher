// PersonalRank: a random walk that keeps restarting at the user or the basket.
// The graph is read once into lists of positions, and the walk is solved on those by conjugate
// gradients, round for round as the array engine does. It needs no plugin.
:param {user: "196", items: [], n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, alpha: 0.8, beta: 0.0, tol: 1e-6, steps: null};
// Number the users, list each liked item's fans, and turn those lists round for each user's likes.
// recgraph takes the "else" of each "if weighted" where every like weighs 1.
MATCH (user:User)
WITH collect(user) AS users
UNWIND range(0, size(users) - 1) AS u
WITH u, users[u] AS user
MATCH (user)-[e:RATED]->(item)
WITH u, item,
  /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
WHERE w > 0
WITH item, collect(u) AS liking, max(u) AS last /* if weighted */ , collect(w) AS ws /* else */
WHERE item:Item
WITH collect(item) AS items, collect(liking) AS fans, coalesce(max(last), -1) AS last
  /* if weighted */ , collect(ws) AS fanWeights /* else */
CALL (*) {
  // A last list, of everyone, gives a row to the users who like nothing.
  UNWIND range(0, size(fans)) AS i
  WITH i, coalesce(fans[i], range(0, last)) AS liking
  /* if weighted */ , fanWeights[i] AS ws
  UNWIND range(0, size(liking) - 1) AS k
  WITH liking[k] AS u, collect(i) AS liked, collect(ws[k]) AS ws
  /* else UNWIND liking AS u WITH u, collect(i) AS liked */ ORDER BY u
  RETURN collect(liked) AS likes /* if weighted */ , collect(ws) AS likeWeights /* else */
}
// Numbers are objects, strewn over the heap by the work that made them. Arithmetic makes new ones
// side by side, which are read far faster: hence "+ 0" here and in the rounds.
WITH items, [liking IN fans | [u IN liking | u + 0]] AS fans,
  [liked IN likes | [i IN liked[..-1] | i + 0]] AS likes
  /* if weighted */ , [ws IN fanWeights | [w IN ws | w + 0]] AS fanWeights,
  [ws IN likeWeights | [w IN ws | w + 0]] AS likeWeights /* else */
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
    UNION ALL MATCH (item:Item) WHERE item.id IN $items RETURN item, 1.0 AS w
  }
  WITH item, max(w) AS w, min(w) AS worst WHERE w IS NOT NULL
  RETURN collect(CASE WHEN w > 0 THEN {item: item, value: w} END) AS history,
    collect(CASE WHEN worst < 0 OR NOT $include_seen THEN item END) AS hidden
}
// From a user the flow has made one hop when it reaches the history.
CALL (items, history) {
  WITH (1 - $alpha) * CASE WHEN $user IS NULL THEN 1 ELSE $alpha END
    / reduce(total = 0.0, step IN history | total + step.value) AS share
  CALL (items, history) {
    UNWIND history AS step RETURN step.item AS item, null AS i, step.value AS value
    UNION ALL UNWIND range(0, size(items) - 1) AS i RETURN items[i] AS item, i, 0.0 AS value
  }
  WITH item, max(i) AS i, sum(CASE WHEN value > 0 THEN value * share ELSE 0.0 END) AS restart
  WITH i, restart WHERE i IS NOT NULL
  WITH restart ORDER BY i
  RETURN collect(restart) AS restart, sum(restart) AS mass
}
WITH *, range(0, size(items) - 1) AS I, range(0, size(likes) - 1) AS U, $alpha ^ 2 AS damping,
  $steps IS NULL AS solving
// Find the items that the walk can reach, by spreading until no more are added.
WITH *, reduce(s = {items: [x IN restart | x > 0], users: [u IN U | false], size: 0, grew: true},
  _ IN I | CASE WHEN NOT s.grew THEN s ELSE
    [had IN [s.items] | [known IN [s.users] |
    [users IN [[u IN U | known[u] OR any(i IN likes[u] WHERE had[i])]] |
    [found IN [[i IN I | had[i] OR any(u IN fans[i] WHERE users[u])]] |
    [count IN [size([x IN found WHERE x])] |
      {items: found, users: users, size: count, grew: s.size < count < size(I)}
    ][0]][0]][0]][0]][0] END).items AS reached
// The slowest direction is an even level over those, and is solved first.
WITH *, reduce(total = 0.0, i IN I | total + CASE WHEN reached[i] THEN degree[i] ELSE 0 END) AS volume
WITH *, CASE WHEN solving AND volume > 0 THEN mass / volume ELSE 0.0 END AS level,
  [d IN degree | 1.0 / d] AS perDegree
// r is the residual and d the direction. [x IN [value] | ...][0] gives a value a name.
// With $steps each round is a plain step of the walk instead. Neo4j enforces a time limit only
// when the graph is read, so each round reads the labels of an item.
WITH hidden, items, reached, degree, solving, reduce(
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
UNWIND [i IN range(0, size(items) - 1) WHERE reached[i] |
  [items[i], degree[i],
   walk.p[i] + walk.r[i] / CASE WHEN $steps % 2 = 1 THEN 1 - $alpha ELSE 1.0 END]] AS visited
WITH hidden, visited[0] AS item,
  CASE WHEN solving AND visited[2] < 1e-30 THEN 1e-30 ELSE visited[2] END / visited[1] ^ $beta AS score
// The cut compares nine significant digits, and then ids as text. Ids are read only for the best.
WITH hidden, item, score, 10 ^ (8 - floor(log10(score))) AS unit WHERE score > 0
WITH hidden, item, score, floor(score * unit + 0.5001) / unit AS rounded ORDER BY rounded DESC
WITH item, score, rounded, toString(item.id) AS id
WHERE NOT item IN hidden AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
RETURN id AS item, item.title AS title, score ORDER BY rounded DESC, id LIMIT $n
