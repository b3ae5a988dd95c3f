// Item-based collaborative filtering in which each history item keeps its best neighbours.
:param {user: "196", items: [], cart: {}, n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, neighbors: 100, damp: false, hot: 0.5, normalize: false};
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
    RETURN collect([user, w]) AS fans, sum(w * w) AS size
  }
  UNWIND fans AS fan
  WITH fan[0] AS user, collect([item, value, size, fan[1]]) AS sources
  CALL (user) {
    MATCH (user)-[e:RATED]->(item:Item)
    WITH item,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN collect(item) AS likes, collect(w) AS ws, sum(w) AS degree
  }
  // Each user's likes are kept once, and referred to by position, or they would fill the memory.
  WITH collect(likes) AS likesOf, collect(ws) AS weightsOf, collect(sources) AS sourcesOf,
    collect(CASE WHEN NOT $damp THEN 1 WHEN degree > 1e-6 THEN log(1 + degree) ELSE degree END)
    AS divisors
  CALL (likesOf, weightsOf, sourcesOf, divisors) {
    UNWIND range(0, size(sourcesOf) - 1) AS u
    UNWIND sourcesOf[u] AS source
    WITH source[0] AS item, source[1] AS value, source[2] AS size,
      collect([u, source[3] / divisors[u]]) AS through
    CALL (item, through, likesOf, weightsOf) {
      UNWIND through AS fan
      WITH likesOf[fan[0]] AS likes, weightsOf[fan[0]] AS ws, fan[1] AS strength
      UNWIND range(0, size(likes) - 1) AS k
      WITH likes[k] AS other, sum(strength * ws[k]) AS overlap WHERE other <> item
      RETURN other, overlap
    }
    RETURN item, value, size, other, overlap
  }
  WITH other, collect([item, value, size, overlap]) AS sources
  CALL (other) {
    MATCH (other)<-[e:RATED]-(user:User)
    WITH user,
      /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
    WHERE w > 0
    RETURN sum(w * w) AS other_size
  }
  UNWIND sources AS source
  WITH source[0] AS item, source[1] AS value, other,
    source[3] / source[2] ^ (1 - $hot) / other_size ^ $hot AS w
  WITH item, value, other, w, 10 ^ (8 - floor(log10(w))) AS unit
  ORDER BY floor(w * unit + 0.5001) / unit DESC, toString(other.id)
  WITH item, value, collect([other, w]) AS ranked, max(w) AS largest
  UNWIND ranked[..coalesce($neighbors, size(ranked))] AS entry
  WITH entry[0] AS item, sum(value * entry[1] / CASE WHEN $normalize THEN largest ELSE 1 END) AS score
  RETURN item, score
}
// The cut compares nine significant digits, and then ids as text. Ids are read only for the best.
WITH hidden, item, score, 10 ^ (8 - floor(log10(score))) AS unit WHERE score > 0
WITH hidden, item, score, floor(score * unit + 0.5001) / unit AS rounded ORDER BY rounded DESC
WITH item, score, rounded, toString(item.id) AS id
WHERE NOT item IN hidden AND NOT item.id IN $exclude AND ($only IS NULL OR item.id IN $only)
RETURN id AS item, item.title AS title, score ORDER BY rounded DESC, id LIMIT $n
