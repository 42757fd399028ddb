"""Puts the player in a page, and carries what it asks and saves."""
