// How many users, items, events and guests there are. Neo4j keeps the first two counts itself.
:param {guest: "(guest) "};
RETURN COUNT { (:User) } AS users, COUNT { (:Item) } AS items,
  COUNT { (:User)-[:RATED]->(:Item) } AS events,
  COUNT { MATCH (user:User) WHERE user.id STARTS WITH $guest } AS guests
