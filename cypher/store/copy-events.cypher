// Copies events, each given as [element id, user, rating, count], to that user with those values.
// The old ones go later, so that a load that stops half way has all of the old values or all of
// the new. $summed is as in create-events.
:param {rows: [["5:example:0", "196", 4.0, 1]], summed: null};
UNWIND $rows AS row
MATCH (user:User {id: row[1]}) USING INDEX SEEK user:User(id)
WITH user, row
MATCH ()-[old:RATED]->(item) WHERE elementId(old) = row[0]
CREATE (user)-[e:RATED]->(item)
SET e = properties(old), e.rating = row[2], e.count = row[3], e.recgraph_summed = $summed
