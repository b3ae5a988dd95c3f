// What else is in the baskets that hold an item, and in what share of them?
:param {item: "50", n: 10};
MATCH {{ item(item, $item) }}
CALL (item) {
  {{ seen_by(item, peer, baskets) }}
  WITH peer, baskets WHERE weight > 0 AND size(baskets) > 0
  RETURN collect([peer, baskets]) AS buyers, sum(size(baskets)) AS holding
}
UNWIND buyers AS buyer
WITH item, holding, buyer[0] AS peer, buyer[1] AS theirs
CALL (peer, theirs) {
  {{ seen(peer, other, baskets) }}
  WITH other, size([basket IN baskets WHERE basket IN theirs]) AS shared WHERE weight > 0
  RETURN other, shared
}
WITH item, holding, other, sum(shared) AS baskets WHERE other <> item AND baskets > 0
RETURN {{ item_id_text(other) }} AS item, {{ title(other) }} AS title, baskets,
  1.0 * baskets / holding AS share
ORDER BY baskets DESC, item LIMIT $n
