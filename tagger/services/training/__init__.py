"""Trains and calibrates models, measures them, and decides on their promotion."""
