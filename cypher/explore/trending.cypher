// Which items won the most likes since a day, and how many had they before?
:param {since: datetime("1998-03-01T00:00:00Z"), n: 10, min_rating: 3.0};
MATCH (item:Item)
CALL (item) {
  MATCH (item)<-[e:RATED]-(user:User)
  WITH user, max(e.time) AS latest,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN count(user) AS likes, count(CASE WHEN latest >= $since THEN 1 END) AS recent
}
WITH item, recent, likes - recent AS earlier WHERE recent > 0
RETURN toString(item.id) AS item, item.title AS title, recent, earlier
ORDER BY recent DESC, item LIMIT $n
