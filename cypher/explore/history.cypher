// What has a user seen, newest first, and what did they think of it?
:param {user: "196", n: 20, min_rating: 3.0};
MATCH (:User {id: $user})-[e:RATED]->(item:Item)
WITH item, count(e) AS events, max(e.time) AS latest,
  /* rating */ min(e.rating) /* end */ AS rating,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
RETURN toString(item.id) AS item, item.title AS title,
  CASE WHEN w > 0 THEN "like" WHEN w < 0 THEN "dislike" ELSE "seen" END AS verdict,
  rating, events, latest
ORDER BY latest IS NULL, latest DESC, item LIMIT $n
