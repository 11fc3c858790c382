"""Rules of the user's own: reading them, and judging cases by them."""
