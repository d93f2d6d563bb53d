"""What the report and `csda review` take for a photo without a blade."""

SPECK = 0.001
"""A photo with a smaller share of blade counts as having none."""
