"""Looks up, bins and erases stored documents."""
