// Erases a detached user or item. If other people link to it, a blank node stays for their sake.
:param {user: "196", item: null};
CALL () {
  MATCH (node:User {id: $user}) RETURN node
  UNION ALL MATCH (node:Item {id: $item}) RETURN node
}
REMOVE node:User:Item
SET node = {}
WITH node WHERE NOT EXISTS { (node)--() }
DELETE node
