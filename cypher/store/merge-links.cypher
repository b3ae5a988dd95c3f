// Makes the item links that are missing, and sets their weights.
:param {rows: [["50", "181", 1.0]]};
UNWIND $rows AS row
MATCH (item:Item {id: row[0]})
MATCH (other:Item {id: row[1]})
MERGE (item)-[link:RELATED]->(other)
SET link.weight = row[2]
