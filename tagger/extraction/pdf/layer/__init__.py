"""Reads a PDF's text layer: from glyphs on pages to paragraphs in reading order."""
