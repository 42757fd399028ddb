"""Three or more tables, or a path through a graph, as a tree of ordinary joins."""
