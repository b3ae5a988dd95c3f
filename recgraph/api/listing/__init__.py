"""What the commands that make lists share, from a resolved request to its rows."""
