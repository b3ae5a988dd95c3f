// Keeps two first loads from making two markers.
:param {};
CREATE CONSTRAINT recgraph_marker IF NOT EXISTS FOR (marker:Recgraph) REQUIRE marker.id IS UNIQUE
