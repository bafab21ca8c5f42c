"""The example workflows that Orange lists under Help."""
