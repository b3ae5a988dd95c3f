// The items that the most people liked.
MATCH {{ item(item) }}
{{ fans(item) }}
WITH item, 1.0 * {{ degree(fans) }} AS score
