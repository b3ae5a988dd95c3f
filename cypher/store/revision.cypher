// Which database is this, when did its server start, and what was last erased from it? With the
// bookmark of this statement the first two change on every write. A restored backup reuses
// bookmarks, but needs a restart.
:param {};
CALL db.info() YIELD id
CALL dbms.queryJmx("java.lang:type=Runtime") YIELD attributes
RETURN id, attributes.StartTime.value AS started,
  COLLECT { MATCH (marker:Recgraph) RETURN marker.erasures } AS erasures
