"""Variants, patterns, cases and skeletons as SVG. Reports, pages and notebooks all use these."""
