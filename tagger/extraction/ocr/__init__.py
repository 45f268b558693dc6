"""Reads the writing in pictures of pages."""
