// Which items have the most people, and how many of those liked them?
:param {n: 10};
MATCH {{ item(item) }}
CALL (item) {
  {{ seen_by(item, user) }}
  RETURN count(user) AS people, count(CASE WHEN weight > 0 THEN 1 END) AS likes,
    count(CASE WHEN weight < 0 THEN 1 END) AS dislikes
}
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title, people, likes, dislikes
ORDER BY people DESC, item LIMIT $n
