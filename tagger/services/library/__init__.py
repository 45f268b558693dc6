"""Lists and searches documents, and changes many at once."""
