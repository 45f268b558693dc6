"""Reads text files, Markdown and web pages."""
