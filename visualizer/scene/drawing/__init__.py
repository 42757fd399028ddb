"""Draws a state as boxes, text and wires."""
