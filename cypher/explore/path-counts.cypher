// Which unseen items do the most three-hop paths of likes lead to from a user?
// The paths are summed after each hop. Matching them one by one takes minutes.
:param {user: "196", n: 10, min_rating: 3.0};
MATCH (me:User {id: $user})-[e:RATED]->(item:Item)
WITH me, item,
  /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
WHERE w > 0
CALL (me, item) {
  MATCH (item)<-[e:RATED]-(peer:User) WHERE peer <> me
  WITH peer,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN peer
}
WITH me, peer, count(item) AS shared
CALL (peer) {
  MATCH (peer)-[e:RATED]->(item:Item)
  WITH item,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN item
}
WITH me, item, sum(shared) AS paths, count(peer) AS people
WHERE NOT EXISTS { (me)-[:RATED]->(item) }
RETURN toString(item.id) AS item, item.title AS title, paths, people
ORDER BY paths DESC, item LIMIT $n
