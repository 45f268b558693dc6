"""Takes in files and catalogues, and reads their text."""
