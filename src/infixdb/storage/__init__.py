"""Where logs live: database files, a schema per log, and the one place that executes SQL."""
