"""Reads and writes taxonomies, catalogues, exports, Label Studio's tasks and reports."""
