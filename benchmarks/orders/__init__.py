"""Measures how many reviews each order of the queue needs."""
