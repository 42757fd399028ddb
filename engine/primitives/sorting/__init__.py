"""Passes that put rows in key order, and that use the order: merges and index lookups."""
