"""The data as arrays: nodes, events, the weighting rule, and the graph that it gives."""
