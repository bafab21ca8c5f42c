"""The places that a source reads from: stores, other databases, and event files."""
