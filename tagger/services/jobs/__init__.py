"""Long jobs of any kind: asks for them, runs them, follows them and cancels them."""
