"""A module per file format. Each has ``open_tables(path)``; see ``raw.Tables``."""
