"""What the user reads: tables, and the widgets' main areas."""
