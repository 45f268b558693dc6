"""Backs up, checks, tidies and moves a home."""
