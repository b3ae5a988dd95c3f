// Every genre of an item, or value of another attribute, as [item, name, position].
:param {};
RETURN COLLECT {
  MATCH (item:Item)-[entry:IN_GENRE]->(genre:Genre)
  RETURN [toString(item.id), genre.name, toIntegerOrNull(entry.position)]
} AS entries
