# The discriminant loss in short runs of the default preset, where it has more room to matter.
# Run it on `closeups`, and on the 30 photos of thirty_photos.py, both with --also cameras.
title: The discriminant loss in short runs of the default preset
margins: {beats: 0.01, stable: 0.02}
settings:
  preset: default
  size: 192
  early_size: null
  epochs: 6
grid:
  - {name: ours, method: csda, seeds: [0, 1, 2]}
  - {name: none, method: two-unet, seeds: [0, 1, 2]}
