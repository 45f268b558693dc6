"""Measures suggestions against reviews. It needs no torch, so the web process can use it."""
