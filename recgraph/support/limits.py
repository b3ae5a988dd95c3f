"""Sizes past which input is refused. Each is far above real use; docs/loading.md lists them."""

ID_BYTES = 1_000  # Neo4j cannot index much more than 8 kB
KIND_BYTES = 100
LINE_BYTES = 2_000_000
COLUMNS = 5_000
KINDS = 1_000  # each becomes a relationship type
UNPACKED_BYTES = 64 * 2**30
UNPACK_RATIO = 250  # logs pack about 5 to 1, and a zip bomb about 1,000 to 1
UNPACK_RATIO_FROM_BYTES = 64 * 2**20
NESTING = 32
PATH_LENGTH = 15
DENSE_BYTES = 4 * 2**30  # of a model whose size does not follow the edges
