// Which items won the most likes since a day, and how many had they before?
:param {since: datetime("1998-03-01T00:00:00Z"), n: 10};
MATCH {{ item(item) }}
CALL (item) {
  {{ seen_by(item, user, latest) }}
  RETURN count(CASE WHEN weight > 0 THEN 1 END) AS likes,
    count(CASE WHEN weight > 0 AND latest >= $since.epochMillis / 1e3 THEN 1 END) AS recent
}
WITH item, recent, likes - recent AS earlier WHERE recent > 0
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title, recent, earlier
ORDER BY recent DESC, item LIMIT $n
