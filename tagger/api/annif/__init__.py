"""Annif's REST protocol, under /v1."""
