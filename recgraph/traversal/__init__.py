"""Running Cypher for users: the methods inside the database, explorations, and their own."""
