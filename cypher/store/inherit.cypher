// Gives the second user of each row the friends of the first, and the properties that it lacks.
:param {rows: [["196", "1"]]};
UNWIND $rows AS row
CALL (row) {
  MATCH (old:User {id: row[0]}) USING INDEX SEEK old:User(id)
  MERGE (user:User {id: row[1]})
  WITH old, user, properties(user) AS own
  SET user += old {.*, id: row[1]}
  SET user += own
  WITH old, user
  MATCH (old)-[:FRIEND]-(friend:User) WHERE friend <> user
  MERGE (user)-[:FRIEND]-(friend)
}
