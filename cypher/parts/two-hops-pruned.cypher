// The same, where each item keeps only its best steps.
{{ fans(item) }}
WITH fans, {item: item, value: value, size: {{ degree(fans) }} ^ $item_penalty} AS source
{{ part(peers) }}
WITH sources, likes, {{ degree(likes) }} ^ $user_penalty AS divisor
{{ part(overlaps) }}
WITH other, overlaps, {{ degree(fans) }} ^ $beta AS discount
UNWIND overlaps AS overlap
WITH overlap[0] AS source, other, discount, overlap[1] / overlap[0].size AS step
ORDER BY round(1e9 * log(step / discount)) DESC, {{ item_id_text(other) }}
WITH source.item AS item, collect([other, source.value * step])[..$neighbors] AS kept
UNWIND kept AS step
WITH step[0] AS item, sum(step[1]) AS value
