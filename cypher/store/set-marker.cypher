// Records the dataset, the event types or the state of a load. Null removes a property.
:param {marker: {state: null}};
MATCH (marker:Recgraph)
SET marker += $marker
SET marker.alive = CASE WHEN marker.state IS NOT NULL THEN timestamp() END
