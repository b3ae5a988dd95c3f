# The image of the `serve` profile in docker-compose.yml.
FROM python:3.12-slim
COPY pyproject.toml README.md /source/
COPY recgraph /source/recgraph
COPY cypher /source/cypher
COPY loaders /source/loaders
RUN pip install --no-cache-dir "/source[neo4j,serve]" && useradd --create-home recgraph
USER recgraph
ENTRYPOINT ["recgraph"]
