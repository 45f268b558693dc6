"""Writes documents and their tags for catalogues, repositories, people and Annif."""
