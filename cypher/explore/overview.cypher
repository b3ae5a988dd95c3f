// How big is the graph, and how many of its pairs are likes?
:param {min_rating: 3.0};
MATCH (user:User)
CALL (user) {
  MATCH (user)-[e:RATED]->(item:Item)
  WITH item, count(e) AS events,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  RETURN sum(events) AS events, count(item) AS pairs,
    count(CASE WHEN w > 0 THEN 1 END) AS likes, count(CASE WHEN w < 0 THEN 1 END) AS dislikes
}
WITH count(user) AS users, sum(events) AS events, sum(pairs) AS pairs, sum(likes) AS likes,
  sum(dislikes) AS dislikes
RETURN users, COUNT { (:Item) } AS items, COUNT { (:Genre) } AS genres, events, pairs, likes, dislikes
