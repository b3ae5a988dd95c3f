// Which database is this, when did its server start, and what was last erased from it? With the
// bookmark of this statement the first two change on every write. A restored backup reuses
// bookmarks, but needs a restart.
:param {};
CALL db.info() YIELD id
CALL dbms.queryJmx("java.lang:type=Runtime") YIELD attributes
CALL dbms.components() YIELD name, edition WHERE name = "Neo4j Kernel"
RETURN id, attributes.StartTime.value AS started, edition,
  COLLECT { MATCH (marker:Recgraph) RETURN marker.erasures } AS erasures
