"""Three or more tables, or a path through a graph, as a chain of ordinary joins."""
