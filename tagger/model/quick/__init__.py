"""The quick stage, which shortlists concepts by their names and by similar reviewed documents."""
