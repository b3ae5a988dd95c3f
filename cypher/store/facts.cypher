// What the events are like, so that a traversal need not read properties that cannot matter.
:param {};
MATCH (user:User)
CALL (user) {
  MATCH (user)-[e:RATED]->(item:Item)
  WITH e, item, CASE WHEN e.time IS :: ZONED DATETIME THEN e.time END AS time
  RETURN count(e) > count(DISTINCT item) AS repeats, min(e.rating) AS low, max(e.rating) AS high,
    min(e.count) AS least, min(time) AS oldest, max(time) AS newest
}
RETURN max(repeats) AS repeats, min(low) AS lowest_rating, max(high) AS highest_rating,
  min(least) AS least_count, min(oldest).epochMillis AS oldest, max(newest).epochMillis AS newest
