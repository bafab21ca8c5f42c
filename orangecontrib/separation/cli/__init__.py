"""The orange-separation command."""
