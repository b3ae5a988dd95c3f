// Whose likes are most like a user's, by cosine?
:param {user: "196", n: 10, min_rating: 3.0};
MATCH (me:User {id: $user})-[e:RATED]->(item:Item)
WITH me, item,
  /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
WHERE w > 0
WITH me, collect(item) AS mine
UNWIND mine AS item
CALL (me, item) {
  MATCH (item)<-[e:RATED]-(peer:User) WHERE peer <> me
  WITH peer,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN peer
}
WITH peer, count(item) AS shared, max(size(mine)) AS mine
CALL (peer) {
  MATCH (peer)-[e:RATED]->(item:Item)
  WITH item,
    /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS w
  WHERE w > 0
  RETURN count(item) AS likes
}
RETURN toString(peer.id) AS user, shared, likes, shared / sqrt(mine * likes) AS cosine
ORDER BY round(cosine, 12) DESC, user LIMIT $n
