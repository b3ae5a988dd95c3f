// PersonalRank: a random walk that keeps restarting at the user or the basket.
// The graph is read once into lists of positions, and the walk is solved on those by conjugate
// gradients, round for round as the array engine does. It needs no plugin.
:param {user: "196", items: [], n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, alpha: 0.8, beta: 0.0, tol: 1e-6, steps: null};
// The history is the user's likes and the basket. A pair weighs above 0 if it is a like, 0 if it
// is only seen, and below 0 if it is a dislike.
CALL () {
  MATCH (:User {id: $user})-[e:RATED]->(item:Item)
  RETURN item,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  UNION ALL MATCH (item:Item) WHERE item.id IN $items RETURN item, 1.0 AS w
}
WITH item, max(w) AS w, min(w) AS worst WHERE w IS NOT NULL
WITH collect(CASE WHEN w > 0 THEN {item: item, value: w} END) AS history,
  collect(CASE WHEN worst < 0 OR NOT $include_seen THEN item END) AS hidden
// Number the items, and list the likes of each user and the fans of each item.
CALL () { MATCH (item:Item) RETURN collect(item) AS items }
CALL (items) {
  UNWIND range(0, size(items) - 1) AS i
  WITH i, items[i] AS item
  MATCH (item)<-[e:RATED]-(user:User)
  WITH i, user,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  WITH user, collect(i) AS liked, collect(w) AS ws, sum(w) AS degree, min(w) = max(w) = 1 AS plain
  RETURN collect(liked) AS likes, collect(ws) AS likeWeights, collect(degree) AS userDegree,
    min(plain) AS plain
}
CALL (items, history, likes, likeWeights) {
  CALL (items, history, likes, likeWeights) {
    UNWIND range(0, size(likes) - 1) AS u
    WITH u, likes[u] AS liked, likeWeights[u] AS ws
    UNWIND range(0, size(liked) - 1) AS k
    RETURN liked[k] AS i, u, ws[k] AS w
    UNION ALL UNWIND range(0, size(items) - 1) AS i RETURN i, null AS u, null AS w
  }
  WITH i, collect(u) AS liking, collect(w) AS ws, sum(w) AS degree ORDER BY i
  RETURN collect(liking) AS fans, collect(ws) AS fanWeights, collect(degree) AS degree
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
  ORDER BY i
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
  [d IN degree | CASE WHEN d > 0 THEN 1.0 / d ELSE 0.0 END] AS perDegree
// r is the residual and d the direction. [x IN [value] | ...][0] gives a value a name.
// With $steps each round is a plain step of the walk instead.
WITH hidden, items, reached, degree, solving, reduce(
  s = {p: [i IN I | CASE WHEN reached[i] THEN level * degree[i] / (1 - damping) ELSE 0.0 END],
       r: [i IN I | restart[i] - CASE WHEN reached[i] THEN level * degree[i] ELSE 0.0 END],
       d: restart, size: 0.0, done: false},
  _ IN range(1, CASE WHEN solving THEN 10000 ELSE ($steps - 1) / 2 END) |
  CASE WHEN s.done THEN s
  WHEN solving AND reduce(t = 0.0, x IN s.r | t + abs(x)) * damping <= $tol * (1 - damping)
    THEN {p: s.p, r: s.r, done: true}
  ELSE
    [p IN [s.p] | [r IN [s.r] | [before IN [s.d] |
    [size IN [reduce(t = 0.0, i IN I | t + r[i] * r[i] * perDegree[i])] |
    [keep IN [CASE WHEN solving AND s.size > 0 THEN size / s.size ELSE 0.0 END] |
    [d IN [[i IN I | r[i] * perDegree[i] + keep * before[i]]] |
    [atUsers IN [[u IN U | CASE WHEN plain THEN reduce(t = 0.0, i IN likes[u] | t + d[i])
      ELSE [is IN [likes[u]] | [ws IN [likeWeights[u]] |
        reduce(t = 0.0, k IN range(0, size(is) - 1) | t + ws[k] * d[is[k]])][0]][0]
      END / userDegree[u]]] |
    [change IN [[i IN I | degree[i] * d[i] - damping *
      CASE WHEN plain THEN reduce(t = 0.0, u IN fans[i] | t + atUsers[u])
      ELSE [us IN [fans[i]] | [ws IN [fanWeights[i]] |
        reduce(t = 0.0, k IN range(0, size(us) - 1) | t + ws[k] * atUsers[us[k]])][0]][0] END]] |
    [step IN [CASE WHEN solving THEN size / reduce(t = 0.0, i IN I | t + d[i] * change[i])
      ELSE 1.0 END] |
      {p: [i IN I | p[i] + step * d[i] * degree[i]], r: [i IN I | r[i] - step * change[i]],
       d: d, size: size, done: false}
    ][0]][0]][0]][0]][0]][0]][0]][0]][0]
  END) AS walk
// After an odd number of steps the last of the flow has not yet restarted.
UNWIND [i IN range(0, size(items) - 1) WHERE reached[i] AND degree[i] > 0 |
  [items[i], degree[i],
   walk.p[i] + walk.r[i] / CASE WHEN $steps % 2 = 1 THEN 1 - $alpha ELSE 1.0 END]] AS visited
WITH hidden, visited[0] AS item,
  CASE WHEN solving AND visited[2] < 1e-30 THEN 1e-30 ELSE visited[2] END / visited[1] ^ $beta AS score
// The cut compares nine significant digits, and then ids as text.
WITH hidden, item, score, toString(item.id) AS id, 10 ^ (8 - floor(log10(score))) AS unit
WHERE score > 0 AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
WITH hidden, item, score, id ORDER BY floor(score * unit + 0.5001) / unit DESC, id
WITH item, score, id WHERE NOT item IN hidden
RETURN id AS item, item.title AS title, score LIMIT $n
