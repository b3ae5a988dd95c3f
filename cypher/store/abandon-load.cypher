// Gives up an interrupted load, and keeps what is there. Where the load left an event's old
// values and its new ones side by side, one of the two goes. Run it with `recgraph cypher --write`.
:param {};
MATCH (marker:Recgraph) WHERE marker.state IN ["adding", "sweeping"]
OPTIONAL MATCH (user:User)
CALL (marker, user) {
  MATCH (user)-[e]->(item:Item) WHERE type(e) IN marker.types
  WITH e, [item, type(e), e.time, e.text] AS event, [e.basket, e.position] AS detail,
    e.basket IS NULL AND e.position IS NULL AS plain
  ORDER BY e.recgraph_summed
  WITH event, detail, plain, collect(e) AS twins
  WITH event, collect({plain: plain, twins: twins}) AS versions
  UNWIND versions AS version
  WITH version.twins AS twins, CASE WHEN version.plain AND size(versions) > 1 THEN 0 ELSE 1 END AS kept
  FOREACH (twin IN twins[..kept] | REMOVE twin.recgraph_summed)
  FOREACH (twin IN twins[kept..] | DELETE twin)
} IN TRANSACTIONS OF 100 ROWS
WITH marker, count(*) AS users
SET marker.erasures = randomUUID()
REMOVE marker.state, marker.load, marker.digest, marker.alive
