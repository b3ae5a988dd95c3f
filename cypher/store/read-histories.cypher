// The stored events of some users, to compare with a load's. Times are epoch microseconds.
// Without the hint, just after a load, the planner may scan all users for each one.
:param {users: ["196"]};
UNWIND $users AS id
MATCH (user:User {id: id})-[e:RATED]->(item:Item) USING INDEX SEEK user:User(id)
WITH id, e, item, CASE WHEN e.time IS :: ZONED DATETIME THEN e.time END AS time
RETURN id AS user, collect([item.id, type(e), time.epochMillis * 1000 + time.microsecond % 1000,
  e.text, e.rating, e.count, elementId(e)]) AS events
