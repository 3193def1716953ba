"""Adding operators at a graph's edges, by the same splice: new tables in front of the old bytes."""
