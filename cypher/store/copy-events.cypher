// Copies events with a new rating and count. The old ones go later, so that a load that stops
// half way has all of the old values or all of the new.
:param {rows: [["5:example:0", 4.0, 1]]};
UNWIND $rows AS row
MATCH (user:User)-[old:RATED]->(item:Item) WHERE elementId(old) = row[0]
CREATE (user)-[e:RATED]->(item)
SET e = properties(old), e.rating = row[1], e.count = row[2]
