// What the fans of the same items liked. An item with many fans says less about each of them.
:param {user: "196", items: ["50", "181"], as_of: datetime("1998-04-01T00:00:00Z"), stars: 4};
MATCH (mine:Item)<-[e]-(peer:User)
WHERE mine.id IN $items AND e.time <= $as_of AND coalesce(e.rating >= $stars, true)
WITH mine, collect(DISTINCT peer) AS fans
UNWIND fans AS peer
WITH peer, sum(1.0 / size(fans)) AS closeness WHERE $user IS NULL OR peer.id <> $user
ORDER BY closeness DESC, peer.id LIMIT 50
MATCH (peer)-[e]->(item:Item) WHERE e.time <= $as_of AND coalesce(e.rating >= $stars, true)
RETURN item, sum(closeness) AS score,
  "because " + count(DISTINCT peer) + " of the 50 people closest to you liked it" AS reason
