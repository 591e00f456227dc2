"""The built-in embedders. Each module is a plugin, listed among the entry points."""
