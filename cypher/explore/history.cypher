// What has a user seen, newest first, and what did they think of it?
:param {user: "196", n: 20};
MATCH {{ user(me, $user) }}
{{ seen(me, item, rating, events, latest) }}
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title,
  CASE WHEN weight > 0 THEN "like" WHEN weight < 0 THEN "dislike" ELSE "seen" END AS verdict,
  rating, events, {{ as_datetime(latest) }} AS latest
ORDER BY latest IS NULL, latest DESC, item LIMIT $n
