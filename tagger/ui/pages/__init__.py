"""The pages that every account can open."""
