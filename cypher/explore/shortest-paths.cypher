// What are the shortest chains of likes from a user to an item?
// Of a pair's several events one stands for the pair, so that no chain comes twice.
:param {user: "196", item: "50", n: 5};
MATCH {{ user(me, $user) }}, {{ item(item, $item) }}
MATCH path = ALL SHORTEST (me) {{ like_step(me, first) }}
  ({{ back }}) (item)
