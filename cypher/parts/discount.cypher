// Divides each item's value by a power of its degree.
{{ fans(item) }}
WITH item, value / {{ degree(fans) }} ^ $beta AS value
