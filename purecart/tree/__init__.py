"""Trees as values: nodes, tests, statistics, criteria, schema and traversal."""
