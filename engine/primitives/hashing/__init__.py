"""Passes that partition rows by a hash, and that hold rows while others go by."""
