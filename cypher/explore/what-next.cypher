// What did people like straight after an item?
:param {item: "50", n: 10};
MATCH {{ item(item, $item) }}
CALL (item) {
  {{ seen_by(item, peer, moments) }}
  WITH peer, moments AS starts WHERE weight > 0
  RETURN peer, starts
}
CALL (item, peer, starts) {
  {{ seen(peer, other, moments) }}
  UNWIND CASE WHEN weight > 0 THEN moments END AS moment
  WITH moment, collect(other) AS others ORDER BY moment
  WITH collect(moment) AS moments, collect(others) AS timeline
  UNWIND [k IN range(1, size(moments) - 1) WHERE moments[k - 1] IN starts] AS k
  UNWIND timeline[k] AS other
  WITH DISTINCT other WHERE other <> item
  RETURN other
}
RETURN {{ item_id_text(other) }} AS item, {{ title(other) }} AS title, count(peer) AS people
ORDER BY people DESC, item LIMIT $n
