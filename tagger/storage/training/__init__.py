"""Stores the versions of models, and how well they did."""
