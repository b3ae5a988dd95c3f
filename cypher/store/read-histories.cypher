// The stored events of some users, each as what identifies it and then the rest. Times are epoch
// microseconds. Without the hint, just after a load, the planner may scan all users for each one.
:param {users: ["196"]};
UNWIND $users AS id
MATCH (user:User {id: id})-[event:RATED]->(item:Item) USING INDEX SEEK user:User(id)
WITH id, item, event, properties(event) AS e
WITH *, e.time AS time
RETURN toString(id) AS user, collect([toString(item.id), type(event),
  CASE WHEN time IS :: ZONED DATETIME THEN time.epochMillis * 1000 + time.microsecond % 1000
    ELSE toString(time) END,
  toStringOrNull(e.text), toStringOrNull(e.basket), toFloatOrNull(e.position),
  toFloatOrNull(e.rating), coalesce(toFloatOrNull(e.count), 1.0), e.recgraph_summed,
  elementId(event)]) AS events
