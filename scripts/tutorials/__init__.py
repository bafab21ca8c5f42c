"""One module per tutorial, with its ``NUMBER`` and a ``build()`` that returns its ``Flow``."""
