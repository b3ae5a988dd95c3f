// Which genres does a user like, and which dislike?
:param {user: "196", min_rating: 3.0};
MATCH (:User {id: $user})-[e:RATED]->(item:Item)
WITH item, /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
MATCH (item)-[:IN_GENRE]->(genre:Genre)
RETURN genre.name AS genre, count(CASE WHEN w > 0 THEN 1 END) AS likes,
  count(CASE WHEN w < 0 THEN 1 END) AS dislikes
ORDER BY likes DESC, genre
