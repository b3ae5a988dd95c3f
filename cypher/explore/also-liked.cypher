// What else did the people who liked an item like?
:param {item: "50", n: 10, min_rating: 3.0};
MATCH (item:Item {id: $item})<-[e:RATED]-(user:User)
WITH item, user,
  /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
WHERE w > 0
WITH item, collect(user) AS fans
UNWIND fans AS user
CALL (item, user) {
  MATCH (user)-[e:RATED]->(other:Item) WHERE other <> item
  WITH other,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN other
}
WITH other, count(user) AS people, max(size(fans)) AS fans
RETURN toString(other.id) AS item, other.title AS title, people, 1.0 * people / fans AS share
ORDER BY people DESC, item LIMIT $n
