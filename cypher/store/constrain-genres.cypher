// Keeps genre names unique, and indexes them.
:param {};
CREATE CONSTRAINT recgraph_genre IF NOT EXISTS FOR (genre:Genre) REQUIRE genre.name IS UNIQUE
