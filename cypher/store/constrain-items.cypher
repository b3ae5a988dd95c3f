// Keeps item ids unique, and indexes them.
:param {};
CREATE CONSTRAINT recgraph_item IF NOT EXISTS FOR (item:Item) REQUIRE item.id IS UNIQUE
