"""Reads taxonomies from RDF."""
