"""Hands out documents to reviewers, and stores what they decide."""
