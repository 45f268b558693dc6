"""Cuts a text into passages, words and stems."""
