// How many users, items and guests there are, and how many relationships of the events' types: in
// all, from users, and to items. Neo4j keeps all of these counts but that of the guests.
:param {guest: "(guest) "};
RETURN COUNT { (:User) } AS users, COUNT { (:Item) } AS items,
  COUNT { MATCH (user:User) WHERE user.id STARTS WITH $guest } AS guests,
  COUNT { ()-[:RATED]->() } AS of_type, COUNT { (:User)-[:RATED]->() } AS from_users,
  COUNT { ()-[:RATED]->(:Item) } AS to_items
