// Some users' events, as columns. Times are epoch seconds.
{{ users }}
{{ events(user, item, user) }}
WITH [toString({{ user_id(user) }}), toString({{ item_id(item) }}), {{ event(kind) }},
  {{ event(rating) }}, {{ event(count) }}, {{ event(time) }},
  toStringOrNull({{ event(basket) }}), toFloatOrNull({{ event(position) }})] AS event LIMIT $most
RETURN collect(event) AS events
