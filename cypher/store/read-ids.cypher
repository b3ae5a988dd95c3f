// The id of every user and of every item.
:param {};
RETURN COLLECT { MATCH (user:User) RETURN toString(user.id) } AS users,
  COLLECT { MATCH (item:Item) RETURN toString(item.id) } AS items
