// Deletes a batch of recgraph's relationships at these users and items, and of the events of these
// pairs. DETACH DELETE would take other people's too, and runs out of memory on a hub.
:param {users: ["196"], items: ["50"], pairs: [["2", "181"]], batch: 25000};
CALL () {
  UNWIND [id IN $users | COLLECT { MATCH (user:User {id: id}) RETURN user }[0]] AS user
  CALL (user) {
    MATCH (user)-[r:RATED|RECOMMENDED]->(:Item) RETURN r
    UNION ALL MATCH (user)-[r:FRIEND|SIMILAR]-(:User) RETURN r
  }
  RETURN r
  UNION ALL
  UNWIND [id IN $items | COLLECT { MATCH (item:Item {id: id}) RETURN item }[0]] AS item
  CALL (item) {
    MATCH (item)<-[r:RATED|RECOMMENDED]-(:User) RETURN r
    UNION ALL MATCH (item)-[r:RELATED|SIMILAR]-(:Item) RETURN r
  }
  RETURN r
  UNION ALL
  UNWIND $pairs AS pair
  MATCH (user:User {id: pair[0]})-[r:RATED]->(item:Item) USING INDEX SEEK user:User(id)
  WHERE coalesce(item.id) = pair[1]
  RETURN r
}
WITH r LIMIT $batch
DELETE r
RETURN count(r) AS deleted
