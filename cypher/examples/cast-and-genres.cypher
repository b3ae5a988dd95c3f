// Films that share genres, actors and directors with the history. A rare name counts for more.
// Load with `--nodes actor --nodes director`, so that those are nodes.
:param {items: ["50", "181"], as_of: datetime("1998-04-01T00:00:00Z")};
:param {genre: 1.0, actor: 3.0, director: 5.0};
MATCH (mine:Item)-[link:IN_GENRE|HAS_ACTOR|HAS_DIRECTOR]->(shared) WHERE mine.id IN $items
WITH shared, type(link) AS type, count(mine) AS times
MATCH (shared)<-[link]-(item:Item) WHERE type(link) = type
WITH shared, type, times, collect(item) AS films
WITH shared, films, times / sqrt(size(films))
  * CASE type WHEN "IN_GENRE" THEN $genre WHEN "HAS_ACTOR" THEN $actor ELSE $director END AS worth
ORDER BY worth DESC, shared.name
UNWIND films AS item
WITH item, sum(worth) AS score, collect(shared.name)[0] AS name
// Only films that someone had seen by $as_of, which lets `evaluate` take this query.
WHERE EXISTS { (item)<-[e]-(:User) WHERE e.time <= $as_of }
RETURN item, score, "because of " + name AS reason
