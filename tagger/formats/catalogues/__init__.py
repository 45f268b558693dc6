"""Reads the records that a library already has."""
