// Every friendship and item link.
:param {};
RETURN COLLECT {
    MATCH (user:User)-[:FRIEND]->(friend:User) RETURN [toString(user.id), toString(friend.id)]
  } AS friends, COLLECT {
    MATCH (item:Item)-[link:RELATED]->(other:Item)
    RETURN [toString(item.id), toString(other.id), link.weight]
  } AS links
