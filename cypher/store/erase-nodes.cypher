// Erases detached users and items. If other people link to one, a blank node stays for their sake.
:param {users: ["196"], items: []};
CALL () {
  UNWIND $users AS id MATCH (node:User {id: id}) RETURN node
  UNION ALL UNWIND $items AS id MATCH (node:Item {id: id}) RETURN node
}
REMOVE node:User:Item
SET node = {}
WITH node WHERE NOT EXISTS { (node)--() }
DELETE node
