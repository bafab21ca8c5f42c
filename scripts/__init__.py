"""Scripts that regenerate the tutorials and the pictures."""
