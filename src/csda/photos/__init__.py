"""Find, decode, orient and prepare photos."""
