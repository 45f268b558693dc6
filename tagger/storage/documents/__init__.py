"""Stores documents with their files and texts, and finds them by their words."""
