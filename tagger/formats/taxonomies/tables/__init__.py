"""Reads taxonomies from tables with a header."""
