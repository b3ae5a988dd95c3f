// What shares baskets with the history. A basket belongs to its user.
{{ part(set-out) }}
CALL (item{{ scope }}) {
  {{ seen_by(item, peer, baskets) }}
  UNWIND CASE WHEN weight > 0 THEN baskets END AS basket
  RETURN collect([peer, basket]) AS holding
}
WITH holding, 1.0 * value / size(holding) AS value
UNWIND holding AS held
WITH held[0] AS peer, collect([held[1], value]) AS arrived
CALL (peer, arrived{{ scope }}) {
  {{ seen(peer, item, baskets) }}
  UNWIND CASE WHEN weight > 0 THEN baskets END AS basket
  WITH basket, collect(item) AS items
  WITH items, reduce(total = 0.0, one IN [one IN arrived WHERE one[0] = basket] | total + one[1])
    / size(items) ^ $size_penalty AS share WHERE share > 0
  UNWIND items AS item
  RETURN item, share
}
WITH item, sum(share) AS value
CALL (item{{ scope }}) {
  {{ seen_by(item, peer, baskets) }}
  RETURN sum(CASE WHEN weight > 0 THEN size(baskets) END) AS baskets
}
WITH item, value / baskets ^ $beta AS score
