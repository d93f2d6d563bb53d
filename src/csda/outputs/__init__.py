"""The folder that `segment` writes, and its record of what it holds."""
