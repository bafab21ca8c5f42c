"""C4.5, the decision stump, 1R and PRISM, on arrays."""
