// Path relevance in which each item keeps only its best steps to other items, as in RP3beta.
// For each two hops of length past 3, `recgraph cypher --show` repeats the marked block.
:param {user: "196", items: [], cart: {}, n: 10, min_rating: 3.0, include_seen: false, exclude: [], only: null, decay: 0.5, item_penalty: 1.0, user_penalty: 1.0, beta: 0.0, neighbors: 100};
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
      RETURN collect([user, w]) AS fans, sum(w) AS size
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
      collect(degree ^ $user_penalty)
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
      RETURN sum(w) AS other_size
    }
    UNWIND sources AS source
    WITH source[0] AS item, source[1] AS value, other, source[3] / source[2] ^ $item_penalty AS w,
      source[3] / source[2] ^ $item_penalty / other_size ^ $beta AS merit
    WITH item, value, other, w, merit, 10 ^ (8 - floor(log10(merit))) AS unit
    ORDER BY floor(merit * unit + 0.5001) / unit DESC, toString(other.id)
    WITH item, collect([other, value * w])[..$neighbors] AS kept
    UNWIND kept AS entry
    WITH entry[0] AS item, sum(entry[1]) AS value
    RETURN collect({item: item, value: value}) AS next
  }
  WITH next AS flow, arrived + [[worth, next]] AS arrived, worth * $decay AS worth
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
