// Which database is this, and when did its server start? With the bookmark of this statement
// they change on every write. A restored backup reuses bookmarks, but needs a restart.
:param {};
CALL db.info() YIELD id
CALL dbms.queryJmx("java.lang:type=Runtime") YIELD attributes
RETURN id, attributes.StartTime.value AS started
