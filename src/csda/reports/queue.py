"""Which masks a person should look at. The report and `csda review` share these rules."""

DOUBTFUL = 0.8
"""A mask with a lower confidence is one to review."""

SPECK = 0.001
"""A photo with a smaller share of blade counts as having none."""
