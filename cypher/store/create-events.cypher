// Makes events of one type. A row is a user and then lists of items, ratings, counts, epoch
// microseconds and texts, where a list may be null. The caller has checked that they are new.
:param {rows: [["196", ["50"], [5.0], [1], [881250949000000], null]]};
UNWIND $rows AS row
MATCH (user:User {id: row[0]})
WITH user, row[1] AS items, row[2] AS ratings, row[3] AS counts, row[4] AS times, row[5] AS texts
UNWIND range(0, size(items) - 1) AS n
MATCH (item:Item {id: items[n]})
CREATE (user)-[:RATED {rating: ratings[n], count: counts[n], text: texts[n],
  time: CASE WHEN times[n] IS NOT NULL
    THEN datetime.fromEpoch(times[n] / 1000000, times[n] % 1000000 * 1000) END}]->(item)
