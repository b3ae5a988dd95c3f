// The node that marks the graph as recgraph's, whether its labels are in use, the relationship
// types that are, and the server's time. The labels are looked at first, since a first load makes
// the marker before anything else.
:param {};
WITH EXISTS { (:User) } OR EXISTS { (:Item) } OR EXISTS { (:Genre) } AS has_nodes
OPTIONAL MATCH (marker:Recgraph)
RETURN has_nodes, properties(marker) AS marker, timestamp() AS now,
  COLLECT { CALL db.relationshipTypes() YIELD relationshipType RETURN relationshipType } AS in_use
