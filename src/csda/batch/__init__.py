"""An output folder of `segment`: its record, and the files that are views of it."""
