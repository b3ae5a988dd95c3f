// Replaces one method's saved lists. A row is a user and then [item, rank, score, fallback] lists.
// Setting the id to itself locks the user, so that two saves cannot both add a list.
:param {method: "popular", rows: [["196", [["50", 1, 558.0, false]]]]};
UNWIND $rows AS row
MATCH (user:User {id: row[0]})
SET user.id = user.id
WITH user, row
CALL (user) {
  MATCH (user)-[old:RECOMMENDED {method: $method}]->(:Item)
  DELETE old
}
UNWIND row[1] AS entry
MATCH (item:Item {id: entry[0]})
CREATE (user)-[:RECOMMENDED {rank: entry[1], score: entry[2], method: $method,
  fallback: entry[3]}]->(item)
