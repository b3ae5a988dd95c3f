// What else did the people who liked an item like?
:param {item: "50", n: 10};
MATCH {{ item(item, $item) }}
{{ fans(item) }}
WITH item, fans, size(fans) AS everyone
{{ each(fans, peer) }}
WITH item, everyone, peer
{{ to_likes(peer, other) }}
WITH item, other, everyone, count(*) AS people WHERE other <> item
RETURN {{ item_id_text(other) }} AS item, {{ title(other) }} AS title, people,
  1.0 * people / everyone AS share
ORDER BY people DESC, item LIMIT $n
