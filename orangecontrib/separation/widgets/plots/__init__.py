"""The widgets' plots, one to a file."""
