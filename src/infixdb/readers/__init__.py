"""From a source to the `events` table."""
