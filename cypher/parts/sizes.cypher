// How many users, items and relationships there are. Neo4j keeps count of each.
RETURN COUNT { {{ user }} } AS users, COUNT { {{ item }} } AS items, COUNT { ()-->() } AS relationships
