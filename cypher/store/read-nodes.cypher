// Nodes by element id, to print the ends of relationships that a query returned alone.
:param {ids: ["4:example:0"]};
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
RETURN node
