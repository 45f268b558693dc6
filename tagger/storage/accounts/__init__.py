"""Stores accounts, sign-ins and API tokens."""
