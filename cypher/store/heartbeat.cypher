// Notes that a large write is still running or, without $alive, that it has stopped.
:param {alive: true};
MATCH (marker:Recgraph) WHERE marker.state IS NOT NULL
SET marker.alive = CASE WHEN $alive THEN timestamp() END
