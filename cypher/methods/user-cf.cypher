// User-based collaborative filtering: what the users with the most similar likes liked.
:param {user: "196", items: [], cart: {}, n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, neighbors: 65, damp: true};
// The history is the user's likes and the basket. A pair weighs above 0 if it is a like, 0 if it
// is only seen, and below 0 if it is a dislike.
CALL () {
  MATCH (:User {id: $user})-[e:RATED]->(item:Item)
  RETURN item,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  UNION ALL MATCH (item:Item) WHERE item.id IN $items
  RETURN item, coalesce($cart[toString(item.id)], 1.0) AS w
}
WITH item, max(w) AS w, min(w) AS worst WHERE w IS NOT NULL
WITH collect(CASE WHEN w > 0 THEN {item: item, value: w} END) AS history,
  collect(CASE WHEN worst < 0 OR NOT $include_seen THEN item END) AS hidden
CALL (history, hidden) {
  WITH history, sqrt(reduce(total = 0.0, step IN history | total + step.value ^ 2)) AS length
  UNWIND history AS step
  WITH step.item AS item, step.value / length AS value
  CALL (item) {
    MATCH (item)<-[e:RATED]-(user:User)
    WITH user,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN collect(user) AS fans, collect(w) AS ws, sum(w) AS degree
  }
  WITH fans, ws,
    value / CASE WHEN NOT $damp THEN 1 WHEN degree > 1e-6 THEN log(1 + degree) ELSE degree END AS value
  UNWIND range(0, size(fans) - 1) AS k
  WITH fans[k] AS user, sum(value * ws[k]) AS overlap
  WHERE $user IS NULL OR user.id <> $user
  CALL (user) {
    MATCH (user)-[e:RATED]->(item:Item)
    WITH item,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN sqrt(sum(w * w)) AS length, collect(item) AS liked
  }
  // A user whose likes are all hidden has nothing to offer, and takes no neighbour's place.
  WITH user, overlap / length AS cosine WHERE any(item IN liked WHERE NOT item IN hidden)
  WITH user, cosine, 10 ^ (8 - floor(log10(cosine))) AS unit
  ORDER BY floor(cosine * unit + 0.5001) / unit DESC, toString(user.id)
  LIMIT coalesce($neighbors, 2147483647)
  MATCH (user)-[e:RATED]->(item:Item)
  WITH user, cosine, item,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  WITH item, sum(cosine * w) AS score
  RETURN item, score
}
// The cut compares nine significant digits, and then ids as text. Ids are read only for the best.
WITH hidden, item, score, 10 ^ (8 - floor(log10(score))) AS unit WHERE score > 0
WITH hidden, item, score, floor(score * unit + 0.5001) / unit AS rounded ORDER BY rounded DESC
WITH item, score, rounded, toString(item.id) AS id
WHERE NOT item IN hidden AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
RETURN id AS item, item.title AS title, score ORDER BY rounded DESC, id LIMIT $n
