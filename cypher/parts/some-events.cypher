// Some users' events, as columns. Times are epoch seconds.
{{ users }}
{{ events(user, item, user) }}
WITH [{{ user_id_text(user) }}, {{ item_id_text(item) }}, {{ event(kind) }},
  {{ event(rating) }}, {{ event(count) }}, {{ event(time) }},
  toStringOrNull({{ event(basket) }}), toFloatOrNull({{ event(position) }})] AS event LIMIT $most
RETURN collect(event) AS events
