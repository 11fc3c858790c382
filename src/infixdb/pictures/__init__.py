"""SVG, and variants, patterns and cases drawn in it. An engine keeps its own picture."""
