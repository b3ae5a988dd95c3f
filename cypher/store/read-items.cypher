// Every item with its properties, genres and links. Unless $whole, embeddings are left out.
:param {whole: true};
MATCH (item:Item) WHERE item.id IS NOT NULL
RETURN collect([toString(item.id),
  [key IN keys(item) WHERE $whole OR NOT item[key] IS :: LIST<FLOAT> | [key, item[key]]],
  [(item)-[:IN_GENRE]->(genre:Genre) | genre.name],
  [(item)-[link:RELATED]->(other:Item) | [toString(other.id), link.weight]]]) AS items
