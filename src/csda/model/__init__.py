"""The model folder, its settings and the table of methods."""
