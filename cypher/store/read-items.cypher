// The id of every item, and [id, properties] for those that have more than an id.
// Unless $whole, embeddings are left out.
:param {whole: true};
MATCH (item:Item) WHERE item.id IS NOT NULL
WITH item, toString(item.id) AS id, keys(item) AS keys
RETURN collect(id) AS ids, collect(CASE WHEN size(keys) > 1 THEN
  [id, [key IN keys WHERE $whole OR NOT item[key] IS :: LIST<FLOAT> | [key, item[key]]]]
END) AS described
