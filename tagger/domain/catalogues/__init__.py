"""A catalogue's records, and the concepts that their subjects mean."""
