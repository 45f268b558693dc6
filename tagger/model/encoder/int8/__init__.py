"""Runs an encoder on the CPU in 8-bit integers."""
