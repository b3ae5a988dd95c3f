// From items to their fans and on to what those like.
{{ to_fans(item, peer) }}
WITH peer, sum(value * {{ weight }}) AS value
{{ to_likes(peer, item) }}
WITH item, sum(value * {{ weight }}) AS value
