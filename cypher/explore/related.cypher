// Which items share the most values of a relation, such as actors or brands, with an item?
:param {item: "50", relation: "genre", n: 10};
MATCH {{ item(item, $item) }}
{{ sharing(item, other) }}
WITH DISTINCT other, name ORDER BY name
WITH other, collect(name) AS names
RETURN {{ item_id_text(other) }} AS item, {{ title(other) }} AS title, size(names) AS shared,
  names
ORDER BY shared DESC, item LIMIT $n
