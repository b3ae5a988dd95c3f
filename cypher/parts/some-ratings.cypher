// The range of the first ratings that turn up, from which a scale can be guessed.
{{ events(user, item) }}
WITH {{ event(rating) }} AS rating LIMIT $events
WITH rating WHERE rating IS NOT NULL
WITH rating LIMIT 1000
RETURN min(rating) AS lowest, max(rating) AS highest
