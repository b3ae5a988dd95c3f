// Makes events of one type. Each user and item is sought once, and an event names them by their
// places. A list of values may be null. The caller has checked that the events are new.
// While a large load adds counts, $summed marks those that a second run must not add again.
:param {users: ["196"], items: ["50"], user: [0], item: [0], rating: [5.0], count: [1], text: null, basket: null, position: null, seconds: [881250949], nanos: null, summed: null};
WITH [id IN $users | COLLECT { MATCH (user:User {id: id}) RETURN user }] AS users,
  [id IN $items | COLLECT { MATCH (item:Item {id: id}) RETURN item }] AS items
UNWIND range(0, size($user) - 1) AS n
WITH n, users[$user[n]][0] AS user, items[$item[n]][0] AS item
CREATE (user)-[:RATED {rating: $rating[n], count: $count[n], text: $text[n],
  basket: $basket[n], position: $position[n], recgraph_summed: $summed[n],
  time: CASE WHEN $seconds[n] IS NOT NULL
    THEN datetime.fromEpoch($seconds[n], coalesce($nanos[n], 0)) END}]->(item)
