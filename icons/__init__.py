"""The widgets' icons."""
