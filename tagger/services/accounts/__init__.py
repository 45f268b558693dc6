"""Manages accounts and API tokens, and signs people in."""
