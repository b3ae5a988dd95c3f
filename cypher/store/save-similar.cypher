// Replaces one method's similar items. A row is an item and then [item, rank, score] lists.
// Setting the id to itself locks the item, so that two saves cannot both add a list.
:param {method: "item-cf", rows: [["50", [["181", 1, 0.88]]]]};
UNWIND $rows AS row
MATCH (item:Item {id: row[0]})
SET item.id = item.id
WITH item, row
CALL (item) {
  MATCH (item)-[old:SIMILAR {method: $method}]->(:Item)
  DELETE old
}
UNWIND row[1] AS entry
MATCH (other:Item {id: entry[0]})
CREATE (item)-[:SIMILAR {rank: entry[1], score: entry[2], method: $method}]->(other)
