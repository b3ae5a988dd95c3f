// Makes the friendships that are missing. One relationship stands for both directions.
:param {rows: [["1", "2"]]};
UNWIND $rows AS row
MATCH (user:User {id: row[0]})
MATCH (friend:User {id: row[1]})
MERGE (user)-[:FRIEND]-(friend)
