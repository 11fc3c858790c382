"""Adding events to a stored log, so that it equals one load of all its sources."""
