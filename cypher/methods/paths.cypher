// Path relevance: walks from a user or a basket, each divided by the degrees that it passes.
// For each two hops of length past 3, `recgraph cypher --show` repeats the marked block.
// $weights gives each length its own worth, in the place of $decay.
:param {user: "196", items: [], cart: {}, n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, decay: 0.5, item_penalty: 1.0, user_penalty: 1.0, beta: 0.0, weights: null};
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
  WITH history AS flow, [] AS arrived, 1.0 AS worth
/* each two hops */
  CALL (flow) {
    UNWIND flow AS step
    WITH step.item AS item, step.value AS value
    CALL (item) {
      MATCH (item)<-[e:RATED]-(user:User)
      WITH user,
        /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
      WHERE w > 0
      RETURN collect(user) AS fans, collect(w) AS ws, sum(w) AS degree
    }
    WITH fans, ws, value / degree ^ $item_penalty AS value
    UNWIND range(0, size(fans) - 1) AS k
    WITH fans[k] AS user, sum(value * ws[k]) AS value
    CALL (user) {
      MATCH (user)-[e:RATED]->(item:Item)
      WITH item,
        /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
      WHERE w > 0
      RETURN collect(item) AS likes, collect(w) AS ws, sum(w) AS degree
    }
    WITH likes, ws, value / degree ^ $user_penalty AS value
    UNWIND range(0, size(likes) - 1) AS k
    WITH likes[k] AS item, sum(value * ws[k]) AS value
    RETURN collect({item: item, value: value}) AS next
  }
  WITH next AS flow, arrived + [[coalesce($weights[size(arrived)], worth), next]] AS arrived,
    worth * $decay AS worth
/* end of hops */
  UNWIND arrived AS walks
  UNWIND walks[1] AS step
  WITH step.item AS item, sum(walks[0] * step.value) AS value
  CALL (item) {
    WITH item WHERE $beta <> 0
    MATCH (item)<-[e:RATED]-(user:User)
    WITH user,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN sum(w) AS degree
  }
  WITH item, value / degree ^ $beta AS score
  RETURN item, score
}
// The cut compares nine significant digits, and then ids as text. Ids are read only for the best.
WITH hidden, item, score, 10 ^ (8 - floor(log10(score))) AS unit WHERE score > 0
WITH hidden, item, score, floor(score * unit + 0.5001) / unit AS rounded ORDER BY rounded DESC
WITH item, score, rounded, toString(item.id) AS id
WHERE NOT item IN hidden AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
RETURN id AS item, item.title AS title, score ORDER BY rounded DESC, id LIMIT $n
