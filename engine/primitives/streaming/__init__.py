"""Passes that take rows as they arrive, into partitions that share a pool of frames."""
