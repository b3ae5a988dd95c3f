// Deletes a batch of recgraph's relationships at one user or one item. DETACH DELETE would take
// other people's too, and runs out of memory on a hub.
:param {user: "196", item: null, batch: 50000};
CALL () {
  MATCH (:User {id: $user})-[r:RATED]->(:Item) RETURN r, 1 AS event
  UNION ALL MATCH (:User {id: $user})-[r:RECOMMENDED]->(:Item) RETURN r, 0 AS event
  UNION ALL MATCH (:User {id: $user})-[r:FRIEND|SIMILAR]-(:User) RETURN r, 0 AS event
  UNION ALL MATCH (:Item {id: $item})<-[r:RATED]-(:User) RETURN r, 1 AS event
  UNION ALL MATCH (:Item {id: $item})<-[r:RECOMMENDED]-(:User) RETURN r, 0 AS event
  UNION ALL MATCH (:Item {id: $item})-[r:RELATED|SIMILAR]-(:Item) RETURN r, 0 AS event
  UNION ALL MATCH (:Item {id: $item})-[r:IN_GENRE]->(:Genre) RETURN r, 0 AS event
}
WITH r, event LIMIT $batch
DELETE r
RETURN count(r) AS deleted, sum(event) AS events
