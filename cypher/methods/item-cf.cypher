// Item-based collaborative filtering over all neighbours. With no pruning, the sum over the
// history can be taken at each user, and no pair of items is ever formed.
:param {user: "196", items: [], cart: {}, n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, damp: false, hot: 0.5};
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
CALL (history) {
  UNWIND history AS step
  WITH step.item AS item, step.value AS value
  CALL (item) {
    MATCH (item)<-[e:RATED]-(user:User)
    WITH user,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN collect(user) AS fans, collect(w) AS ws, sum(w * w) AS squares
  }
  WITH item, fans, ws, value / squares ^ (1 - $hot) AS value
  UNWIND range(0, size(fans) - 1) AS k
  WITH fans[k] AS user, sum(value * ws[k]) AS value,
    collect(CASE WHEN $include_seen THEN [item, value * ws[k] * ws[k]] END) AS own
  CALL (user) {
    MATCH (user)-[e:RATED]->(item:Item)
    WITH item,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN collect(item) AS likes, collect(w) AS ws, sum(w) AS degree
  }
  WITH likes, ws, value, own,
    CASE WHEN NOT $damp THEN 1 WHEN degree > 1e-6 THEN log(1 + degree) ELSE degree END AS damping
  // An item is not its own neighbour, which matters only where seen items may be listed.
  CALL (likes, ws, value, own, damping) {
    UNWIND range(0, size(likes) - 1) AS k
    RETURN likes[k] AS item, value * ws[k] / damping AS gain, null AS loss
    UNION ALL UNWIND own AS entry RETURN entry[0] AS item, null AS gain, entry[1] / damping AS loss
  }
  WITH item, sum(gain) AS gain, sum(loss) AS loss WHERE gain - loss > 1e-12 * gain
  CALL (item) {
    MATCH (item)<-[e:RATED]-(user:User)
    WITH user,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN sum(w * w) AS squares
  }
  WITH item, (gain - loss) / squares ^ $hot AS score
  RETURN item, score
}
// The cut compares nine significant digits, and then ids as text. Ids are read only for the best.
WITH hidden, item, score, 10 ^ (8 - floor(log10(score))) AS unit WHERE score > 0
WITH hidden, item, score, floor(score * unit + 0.5001) / unit AS rounded ORDER BY rounded DESC
WITH item, score, rounded, toString(item.id) AS id
WHERE NOT item IN hidden AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
RETURN id AS item, item.title AS title, score ORDER BY rounded DESC, id LIMIT $n
