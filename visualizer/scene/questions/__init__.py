"""Asks what will happen at the next step."""
