"""Finds, filters and counts documents for the Library."""
