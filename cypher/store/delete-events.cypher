// Deletes events by element id.
:param {rows: ["5:example:0"]};
UNWIND $rows AS id
MATCH ()-[e:RATED]->() WHERE elementId(e) = id
DELETE e
