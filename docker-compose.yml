# NEO4J_PASSWORD=… docker compose up --detach --wait
# The password needs 8 characters and no "/". It counts only when the volume is first made.
# With RECGRAPH_API_KEY=… and `--profile serve`, recgraph serves that graph too (docs/server.md).
services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - "127.0.0.1:7474:7474" # Neo4j Browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own}"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_usage__report_enabled: "false"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 5s
      timeout: 5s
      retries: 30
    restart: unless-stopped

  recgraph:
    profiles: [serve]
    build: .
    command: ["serve", "--host", "0.0.0.0"]
    ports:
      - "127.0.0.1:8765:8765"
    environment:
      RECGRAPH_DB: bolt://neo4j:7687
      NEO4J_PASSWORD: "${NEO4J_PASSWORD}"
      # Without a key it refuses to start, since the other containers can reach it.
      RECGRAPH_API_KEY: "${RECGRAPH_API_KEY:-}"
      RECGRAPH_READ_KEY: "${RECGRAPH_READ_KEY:-}"
    depends_on:
      neo4j:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8765/health")
      interval: 5s
      timeout: 5s
      retries: 120
    restart: unless-stopped

volumes:
  neo4j-data:
