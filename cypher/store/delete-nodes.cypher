// Deletes the users and items that a replace has left bare. Those that other people link to or
// have labelled stay, and are counted.
:param {rows: [["196", null], [null, "242"]]};
UNWIND $rows AS row
CALL (row) {
  MATCH (node:User {id: row[0]}) RETURN node
  UNION ALL MATCH (node:Item {id: row[1]}) RETURN node
}
WITH node, size(labels(node)) > 1 OR EXISTS { (node)--() } AS kept
FOREACH (_ IN CASE WHEN kept THEN [] ELSE [1] END | DELETE node)
RETURN count(CASE WHEN kept THEN 1 END) AS kept
