// The same, divided by a power of each degree on the way.
{{ fans(item) }}
WITH fans, value / {{ degree(fans) }} ^ $item_penalty AS value
{{ each(fans, peer) }}
WITH peer, sum(value * {{ weight }}) AS value
{{ likes(peer) }}
WITH likes, value / {{ degree(likes) }} ^ $user_penalty AS value
{{ each(likes, item) }}
WITH item, sum(value * {{ weight }}) AS value
