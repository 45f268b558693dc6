"""Taxonomies, records and labels, in and out."""
