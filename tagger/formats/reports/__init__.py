"""Writes the tables and plots of evaluations and comparisons."""
