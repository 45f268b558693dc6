"""Stores proposals, and knows which documents need a new one."""
