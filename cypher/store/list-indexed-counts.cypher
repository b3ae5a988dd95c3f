// The types of event whose counts have an index that is ready.
:param {};
SHOW RANGE INDEXES YIELD entityType, labelsOrTypes, properties, state
WHERE entityType = "RELATIONSHIP" AND properties = ["count"] AND state = "ONLINE"
RETURN labelsOrTypes[0] AS type
