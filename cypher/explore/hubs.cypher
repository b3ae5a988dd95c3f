// Which items have the most people, and how many of those liked them?
:param {n: 10, min_rating: 3.0};
MATCH (item:Item)
CALL (item) {
  MATCH (item)<-[e:RATED]-(user:User)
  WITH user,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  RETURN count(user) AS people, count(CASE WHEN w > 0 THEN 1 END) AS likes,
    count(CASE WHEN w < 0 THEN 1 END) AS dislikes
}
RETURN toString(item.id) AS item, item.title AS title, people, likes, dislikes
ORDER BY people DESC, item LIMIT $n
