"""Measures the installed product from outside, as its users meet it."""
