// The id and title of the items that have one of some titles exactly. An index serves, if any.
MATCH {{ item(item) }} WHERE {{ is_titled }}
RETURN collect([{{ item_id_text(item) }}, {{ title(item) }}]) AS items
