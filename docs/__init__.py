"""The manual, which ships in the package as the source of the F1 help."""
