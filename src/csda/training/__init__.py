"""Samples, the training loop and the export. Needs the `train` extra."""
