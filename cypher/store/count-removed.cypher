// How many events each of these users, items and pairs has, and how many relationships the users
// and the items have in all. An item's events leave out those of the users.
:param {users: ["196"], items: ["50"], pairs: [["2", "181"]]};
WITH [id IN $users | COLLECT { MATCH (user:User {id: id}) RETURN user }[0]] AS users,
  [id IN $items | COLLECT { MATCH (item:Item {id: id}) RETURN item }[0]] AS items
RETURN [user IN users | COUNT { (user)-[:RATED]->(:Item) }] AS users,
  [item IN items | COUNT { (item)<-[:RATED]-(peer:User) WHERE NOT peer IN users }] AS items,
  [pair IN $pairs | COUNT {
    MATCH (user:User {id: pair[0]})-[:RATED]->(item:Item) USING INDEX SEEK user:User(id)
    WHERE coalesce(item.id) = pair[1]
  }] AS pairs,
  reduce(total = 0, node IN users + items | total + COUNT { (node)--() }) AS relationships
