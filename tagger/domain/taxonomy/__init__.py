"""Concepts, and how edits and releases change them."""
