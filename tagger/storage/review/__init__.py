"""Stores reviews, and keeps the review queue."""
