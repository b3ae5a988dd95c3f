// Every event, as long lists in one record for each $batch users: a record an event is many times
// slower. `owners` holds positions in `users`. A list is empty where no event has the property,
// and has nulls where only some do; `types` and `counts` have one value if that holds for all.
// Times are epoch microseconds. $share and $shares split the work among connections.
// What someone deletes during the scan has a null user or type, or an empty item.
:param {batch: 200, share: 0, shares: 1};
MATCH (user:User) WHERE user.id IS NOT NULL
WITH collect(user) AS everyone
UNWIND range($share * $batch, size(everyone) - 1, $shares * $batch) AS start
WITH everyone[start..start + $batch] AS users
CALL (users) {
  UNWIND range(0, size(users) - 1) AS owner
  WITH owner, users[owner] AS user
  // coalesce hides the index, which the planner takes for empty just after a load.
  MATCH (user)-[event:RATED]->(item:Item) WHERE coalesce(item.id) IS NOT NULL
  // Reading all the properties at once is quicker than asking for six.
  WITH owner, item, event, properties(event) AS e
  RETURN collect(event) AS events, collect(owner) AS owners,
    collect(coalesce(item.id, "")) AS items, collect(DISTINCT type(event)) AS types,
    collect(e.rating) AS ratings, collect(e.count) AS counts, collect(e.time) AS times,
    collect(e.text) AS texts, collect(e.basket) AS baskets, collect(e.position) AS positions
}
WITH *, size(events) AS size
RETURN [user IN users | toString(user.id)] AS users, owners, items,
  CASE WHEN size(types) = 1 THEN types ELSE [e IN events | type(e)] END AS types,
  CASE WHEN size(ratings) IN [0, size] THEN ratings ELSE [e IN events | e.rating] END AS ratings,
  CASE WHEN all(count IN counts WHERE count = 1) THEN [1]
    WHEN size(counts) = size THEN counts ELSE [e IN events | e.count] END AS counts,
  [time IN CASE WHEN size(times) IN [0, size] THEN times ELSE [e IN events | e.time] END |
    CASE WHEN time IS :: ZONED DATETIME THEN time.epochMillis * 1000 + time.microsecond % 1000
      ELSE toString(time) END] AS times,
  CASE WHEN size(texts) IN [0, size] THEN texts ELSE [e IN events | e.text] END AS texts,
  CASE WHEN size(baskets) IN [0, size] THEN baskets ELSE [e IN events | e.basket] END AS baskets,
  [position IN CASE WHEN size(positions) IN [0, size] THEN positions
    ELSE [e IN events | e.position] END | toFloatOrNull(position)] AS positions
