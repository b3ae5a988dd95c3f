// Which items have this text in their title, and how many people liked each?
:param {text: "star", n: 20};
MATCH {{ item(item) }} WHERE toLower(toString({{ title(item) }})) CONTAINS toLower($text)
CALL (item) {
  {{ seen_by(item, user) }}
  RETURN count(CASE WHEN weight > 0 THEN 1 END) AS likes,
    count(CASE WHEN weight < 0 THEN 1 END) AS dislikes
}
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title,
  {{ names(item) }} AS genres, likes, dislikes
ORDER BY likes DESC, item LIMIT $n
