"""What all routes share: the guard, the error boundary and common fields."""
