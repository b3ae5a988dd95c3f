// Gives each item exactly these genres.
:param {rows: [["50", ["Action", "Sci-Fi"]]]};
UNWIND $rows AS row
MATCH (item:Item {id: row[0]})
CALL (item, row) {
  MATCH (item)-[old:IN_GENRE]->(genre:Genre) WHERE none(name IN row[1] WHERE name = genre.name)
  DELETE old
}
UNWIND row[1] AS name
MERGE (genre:Genre {name: name})
MERGE (item)-[:IN_GENRE]->(genre)
