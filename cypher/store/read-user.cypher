// The properties of the user with one of these ids. Unless $whole, embeddings are left out.
:param {ids: ["196"], whole: true};
UNWIND $ids AS id
MATCH (user:User {id: id}) USING INDEX SEEK user:User(id)
RETURN [key IN keys(user) WHERE $whole OR NOT user[key] IS :: LIST<FLOAT> | [key, user[key]]]
  AS properties
