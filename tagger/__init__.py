"""Tagger: hierarchical subject tagging that learns from librarians' reviews."""
