// The ids of the nodes for which a predicate holds.
{{ other }}
{{ candidates }}
WITH {{ variables }} WHERE ({{ predicate }})
RETURN collect({{ id }}) AS ids
