"""The commands. Each one that a module here defines is found by itself."""
