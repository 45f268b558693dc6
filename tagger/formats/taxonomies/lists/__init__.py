"""Reads taxonomies from lists and outlines without a header."""
