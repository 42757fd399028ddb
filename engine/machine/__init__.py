"""What a join runs on: a disk, frames of memory, hash functions and hash tables."""
