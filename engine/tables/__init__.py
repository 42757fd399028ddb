"""A table, its keys and predicates, and the rows of a result."""
