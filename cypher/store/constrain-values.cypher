// Keeps the names of genres, or of another attribute's values, unique, and indexes them.
:param {name: "recgraph_genre"};
CREATE CONSTRAINT $name IF NOT EXISTS FOR (genre:Genre) REQUIRE genre.name IS UNIQUE
