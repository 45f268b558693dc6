"""Stores taxonomies, their edits and the requests for concepts."""
