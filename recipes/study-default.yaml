# What the discriminant loss does for the default preset. The rows differ in nothing else.
# Run it on an idle machine, since each run is given a time and not a number of steps.
title: The discriminant loss in the default preset
margins: {beats: 0.01, stable: 0.02}
settings:
  preset: default
  max_minutes: 10
  epochs: 1000
  void_small_pieces: 0.1
  postprocessing: [snap-edges, second-look, drop-specks]
grid:
  - {name: ours, method: csda, seeds: [0, 1, 2]}
  - name: paper
    method: csda
    seeds: [0, 1, 2]
    settings: {discriminant_weight: 1.3, discriminant_dims: null, statistics: batch}
  - {name: none, method: two-unet, seeds: [0, 1, 2]}
