// What have two users both seen, and did they agree?
:param {user: "196", other_user: "186", min_rating: 3.0};
MATCH (user:User) WHERE user.id IN [$user, $other_user]
WITH collect(CASE WHEN user.id = $user THEN user END) AS selves,
  collect(CASE WHEN user.id = $other_user THEN user END) AS peers
UNWIND selves AS me
MATCH (me)-[e:RATED]->(item:Item)
WITH peers, item,
  /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS mine
UNWIND peers AS peer
MATCH (peer)-[e:RATED]->(item)
WITH item, mine,
  /* weight */ min(CASE WHEN e.rating < $min_rating THEN -1.0 ELSE 1.0 END) /* end */ AS theirs
WITH item, [w IN [mine, theirs] |
  CASE WHEN w > 0 THEN "like" WHEN w < 0 THEN "dislike" ELSE "seen" END] AS verdicts
RETURN toString(item.id) AS item, item.title AS title, verdicts[0] AS user,
  verdicts[1] AS other_user, verdicts[0] = verdicts[1] AS agree
ORDER BY agree DESC, user DESC, item
