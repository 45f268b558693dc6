"""Parses users' files in child processes, so that a crash, a hang or a bomb costs only one file."""
