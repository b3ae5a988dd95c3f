// Path relevance in which each item keeps only its best steps to other items, as in RP3beta.
{{ walks(two-hops-pruned) }}
{{ when(beta, discount) }}
WITH item, value AS score
