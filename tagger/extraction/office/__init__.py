"""Reads office files and EPUBs."""
