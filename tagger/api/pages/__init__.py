"""The routes that only Tagger's own pages call."""
