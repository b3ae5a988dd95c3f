// Drops the constraint of an attribute that is no longer kept as nodes.
:param {name: "recgraph_has_actor"};
DROP CONSTRAINT $name IF EXISTS
