"""Runs the live models, which propose tags for documents."""
