// The properties that items have. They tend to be alike, so the first thousand show them.
MATCH {{ item(item) }}
WITH item LIMIT 1000
UNWIND keys(item) AS key
RETURN collect(DISTINCT key) AS keys
