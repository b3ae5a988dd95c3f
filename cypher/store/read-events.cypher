// Every event, as lists in one record a user: a record an event is many times slower.
// A list is empty where no event has the property, and has nulls where only some do.
// Times are epoch microseconds. $share and $shares split the users among connections.
:param {share: 0, shares: 1};
MATCH (user:User) WHERE user.id IS NOT NULL
WITH collect(user) AS users
UNWIND range($share, size(users) - 1, $shares) AS number
WITH users[number] AS user
CALL (user) {
  MATCH (user)-[e:RATED]->(item:Item) WHERE item.id IS NOT NULL
  RETURN collect(e) AS events, collect(item.id) AS items, collect(e.rating) AS ratings,
    collect(e.count) AS counts, collect(e.time) AS times, collect(e.text) AS texts
}
WITH *, size(events) AS size
RETURN toString(user.id) AS user, items,
  CASE WHEN all(e IN events WHERE type(e) = type(events[0]))
    THEN [e IN events[..1] | type(e)] ELSE [e IN events | type(e)] END AS types,
  CASE WHEN size(ratings) IN [0, size] THEN ratings ELSE [e IN events | e.rating] END AS ratings,
  CASE WHEN size(counts) IN [0, size] THEN counts ELSE [e IN events | e.count] END AS counts,
  [time IN CASE WHEN size(times) IN [0, size] THEN times ELSE [e IN events | e.time] END |
    CASE WHEN time IS :: ZONED DATETIME THEN time.epochMillis * 1000 + time.microsecond % 1000
      ELSE toString(time) END] AS times,
  CASE WHEN size(texts) IN [0, size] THEN texts ELSE [e IN events | e.text] END AS texts
