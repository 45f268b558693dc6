"""Reads and writes taxonomy files."""
