// Which unseen items do the most three-hop paths of likes lead to from a user?
// The paths are summed after each hop. Matching them one by one takes minutes.
:param {user: "196", n: 10};
MATCH {{ user(me, $user) }}
{{ part(history) }}
CALL (me, history, hidden) {
  UNWIND history AS step
  WITH step.item AS item
  {{ to_fans(item, peer) }}
  WITH peer, count(*) AS shared WHERE peer <> me
  {{ to_likes(peer, item) }}
  WITH item, sum(shared) AS paths, count(*) AS people WHERE NOT item IN hidden AND item <> me
  RETURN item, paths, people
}
RETURN {{ item_id_text(item) }} AS item, {{ title(item) }} AS title, paths, people
ORDER BY paths DESC, item LIMIT $n
