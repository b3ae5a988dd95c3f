// What the user's friends have liked in the last days, and the later the better.
:param {user: "2", as_of: datetime("2024-12-01T00:00:00Z"), days: 365};
MATCH (:User {id: $user})-[:FRIEND]-(friend:User)-[e]->(item:Item)
WHERE $as_of - duration({days: $days}) < e.time <= $as_of AND coalesce(e.rating >= 4, true)
WITH item, friend, 1 - 1.0 * duration.inDays(max(e.time), $as_of).days / $days AS freshness
ORDER BY freshness DESC, friend.id
RETURN item, sum(freshness) AS score, "because your friend " + collect(friend.id)[0] + " liked it"
  AS reason
