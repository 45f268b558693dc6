"""Finds, loads and runs a pretrained encoder, and keeps what it has encoded."""
