"""The player: the ES modules in `assets/`, which draw a scene in the browser."""
