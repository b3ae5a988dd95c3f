"""The Neo4j store. Its statements are the files in `cypher/store/`."""
