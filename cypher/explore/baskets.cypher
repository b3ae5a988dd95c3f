// What was in each of a user's baskets, newest first?
:param {user: "196", n: 10};
MATCH {{ user(me, $user) }}
{{ events(me, item, me) }}
WITH item, toString({{ event(basket) }}) AS basket, {{ event(time) }} AS time
WHERE basket IS NOT NULL AND {{ happened }}
WITH basket, coalesce(toString({{ title(item) }}), {{ item_id_text(item) }}) AS name, max(time) AS time
ORDER BY name
WITH basket, max(time) AS latest, collect(name) AS items
RETURN basket, {{ as_datetime(latest) }} AS time, size(items) AS size, items
ORDER BY latest IS NULL, latest DESC, basket LIMIT $n
