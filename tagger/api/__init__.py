"""HTTP routes, and the guard in front of every route and page."""
