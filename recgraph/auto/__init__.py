"""How `auto` chooses its methods: by rules, and by a quick validation on a sample."""
