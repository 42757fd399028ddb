"""Reads a lesson's Markdown, and runs nothing."""
