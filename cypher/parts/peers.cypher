// From rows of a `source` and its `fans` to a row a fan, with their `sources` and their `likes`.
{{ each(fans, peer) }}
WITH peer, collect([source, {{ weight }}]) AS sources
{{ likes(peer) }}
