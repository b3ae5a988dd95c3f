// Gives each item exactly these genres, or values of another attribute, each as [name, position].
// A value that loses its last item goes too, unless other people have added to it.
:param {rows: [["50", [["Action", null], ["Sci-Fi", null]]]]};
CALL () {
  UNWIND $rows AS row
  MATCH (item:Item {id: row[0]})
  CALL (item, row) {
    MATCH (item)-[old:IN_GENRE]->(genre:Genre)
    WHERE none(entry IN row[1]
      WHERE entry[0] = genre.name AND coalesce(entry[1], -1) = coalesce(old.position, -1))
    DELETE old
    RETURN collect(genre) AS left
  }
  CALL (item, row) {
    UNWIND row[1] AS entry
    MERGE (genre:Genre {name: entry[0]})
    WITH genre, entry WHERE NOT EXISTS {
      (item)-[old:IN_GENRE]->(genre) WHERE coalesce(entry[1], -1) = coalesce(old.position, -1)
    }
    CREATE (item)-[:IN_GENRE {position: entry[1]}]->(genre)
  }
  UNWIND left AS genre
  RETURN collect(DISTINCT genre) AS left
}
UNWIND left AS genre
WITH genre WHERE size(labels(genre)) = 1 AND size(keys(genre)) = 1 AND NOT EXISTS { (genre)--() }
DELETE genre
