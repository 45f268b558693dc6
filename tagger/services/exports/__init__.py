"""Exports documents with their tags."""
