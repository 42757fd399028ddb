"""Says in a sentence what happened at a step."""
