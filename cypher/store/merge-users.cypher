// Makes the users that are missing, and sets their properties.
:param {rows: [["196", {age: 49}]]};
UNWIND $rows AS row
MERGE (user:User {id: row[0]})
SET user += row[1]
