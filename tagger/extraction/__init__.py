"""Turns files into text. The only package that imports PyMuPDF, and only in a child process."""
