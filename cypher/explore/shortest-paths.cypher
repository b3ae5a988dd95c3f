// What are the shortest chains of likes from a user to an item?
:param {user: "196", item: "50", n: 5};
MATCH {{ user(me, $user) }}, {{ item(goal, $item) }}
{{ chains }}
