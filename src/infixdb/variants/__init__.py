"""From events to activity instances, their order, and concurrency variants: all in SQL."""
