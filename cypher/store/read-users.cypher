// The id of every user, and [id, properties] for those that have more than an id.
// Unless $whole, embeddings are left out.
:param {whole: true};
MATCH (user:User) WHERE user.id IS NOT NULL
WITH user, toString(user.id) AS id, keys(user) AS keys
RETURN collect(id) AS ids, collect(CASE WHEN size(keys) > 1 THEN
  [id, [key IN keys WHERE $whole OR NOT user[key] IS :: LIST<FLOAT> | [key, user[key]]]]
END) AS described
