"""The second network, which gives its opinion on hard photos. bundled.py trains it."""
