// Marks the graph as recgraph's, and makes the node that writers lock.
:param {marker: {format_version: 2, kinds: [], types: [], loads: 0}};
MERGE (marker:Recgraph {id: "graph"})
ON CREATE SET marker += $marker, marker.erasures = randomUUID()
SET marker.constrained = true
MERGE (:RecgraphLock)
