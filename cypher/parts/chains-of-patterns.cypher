// The same where an event is a longer pattern. A chain is then a list of users and items.
CALL (me, goal) {
  {{ to_likes(me, item) }}
  WITH item, [[me, item]] AS chains
  {{ part(longer-chains) }}
  {{ part(longer-chains) }}
  {{ part(longer-chains) }}
  WITH chains WHERE item = goal
  UNWIND chains AS path
  RETURN path
}
RETURN size(path) - 1 AS length, path LIMIT $n
