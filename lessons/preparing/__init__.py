"""Runs a lesson's scenarios, to fill in its figures and answers."""
