"""Imports, edits, exports and deletes taxonomies."""
