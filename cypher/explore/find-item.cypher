// Which items have this text in their title, and how many people liked each?
:param {text: "star", n: 20, min_rating: 3.0};
MATCH (item:Item) WHERE toLower(toString(item.title)) CONTAINS toLower($text)
CALL (item) {
  MATCH (item)<-[e:RATED]-(user:User)
  WITH user,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  RETURN count(CASE WHEN w > 0 THEN 1 END) AS likes, count(CASE WHEN w < 0 THEN 1 END) AS dislikes
}
RETURN toString(item.id) AS item, item.title AS title,
  COLLECT { MATCH (item)-[:IN_GENRE]->(genre:Genre) RETURN genre.name AS name ORDER BY name } AS genres,
  likes, dislikes
ORDER BY likes DESC, item LIMIT $n
