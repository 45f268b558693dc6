"""Reads and writes taxonomy files. `formats.taxonomies` chooses the reader."""
