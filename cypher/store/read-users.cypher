// Every user with their properties and friends. Unless $whole, embeddings are left out.
:param {whole: true};
MATCH (user:User) WHERE user.id IS NOT NULL
RETURN collect([toString(user.id),
  [key IN keys(user) WHERE $whole OR NOT user[key] IS :: LIST<FLOAT> | [key, user[key]]],
  [(user)-[:FRIEND]->(friend:User) | toString(friend.id)]]) AS users
