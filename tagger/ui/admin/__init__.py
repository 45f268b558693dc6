"""The Admin page and its tabs."""
