"""What the user edits: parts of the widgets' control areas."""
