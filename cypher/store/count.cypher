// How many users, items and events there are. Neo4j keeps the first two counts itself.
:param {};
RETURN COUNT { (:User) } AS users, COUNT { (:Item) } AS items,
  COUNT { (:User)-[:RATED]->(:Item) } AS events
