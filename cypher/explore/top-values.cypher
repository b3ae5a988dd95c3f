// Which values of a relation, such as actors or brands, have the most likes on their items?
:param {relation: "genre", n: 10};
MATCH {{ item(item) }}
{{ fans(item) }}
UNWIND {{ names(item) }} AS name
RETURN name, count(item) AS items, sum(size(fans)) AS likes ORDER BY likes DESC, name LIMIT $n
