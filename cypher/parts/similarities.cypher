// From rows of `item` and `value` to a row for each `other` item that shares a fan with it.
{{ fans(item) }}
WITH fans, {item: item, value: value, size: ({{ squares(fans) }} + $shrink) ^ (1 - $hot)} AS source
{{ part(peers) }}
WITH sources, likes, {{ damping(likes) }} AS divisor
{{ part(overlaps) }}
WITH other, overlaps, ({{ squares(fans) }} + $shrink) ^ $hot AS discount
UNWIND overlaps AS overlap
WITH overlap[0].item AS item, overlap[0].value AS value, other,
  overlap[1] / overlap[0].size / discount AS similarity
