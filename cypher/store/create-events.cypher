// Makes events of one type. A row is a user and then lists of items, ratings, counts, texts, epoch
// seconds and nanoseconds, where a list may be null. The caller has checked that they are new.
:param {rows: [["196", ["50"], [5.0], [1], null, [881250949], null]]};
UNWIND $rows AS row
MATCH (user:User {id: row[0]})
WITH user, row[1] AS items, row[2] AS ratings, row[3] AS counts, row[4] AS texts,
  row[5] AS seconds, row[6] AS nanos
UNWIND range(0, size(items) - 1) AS n
MATCH (item:Item {id: items[n]})
CREATE (user)-[:RATED {rating: ratings[n], count: counts[n], text: texts[n],
  time: CASE WHEN seconds[n] IS NOT NULL
    THEN datetime.fromEpoch(seconds[n], coalesce(nanos[n], 0)) END}]->(item)
