// A row for each `name` in a relation that the user $user has met, with their likes and dislikes.
MATCH {{ user(me, $user) }}
{{ seen(me, item) }}
UNWIND {{ names(item) }} AS name
WITH name, count(CASE WHEN weight > 0 THEN 1 END) AS likes,
  count(CASE WHEN weight < 0 THEN 1 END) AS dislikes
