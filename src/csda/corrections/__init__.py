"""Hand masks out to be corrected, and take the corrections back in."""
