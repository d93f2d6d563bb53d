# study-small.yaml with twice the steps, so that the curves level off: more seeds, and fewer d.
title: The paper's study, scaled down and trained for longer
margins: {beats: 0.01, stable: 0.02}
settings:
  preset: paper
  size: 128
  widths: [8, 16, 32, 64, 128]
  segmentation_widths: [8, 16, 32, 64, 128]
  learning_rate: 0.001
  epochs: 50
grid:
  - {method: csda, losses: [delta, log, product], dims: [4], seeds: [0, 1, 2, 3, 4]}
  - {method: focal, seeds: [0, 1, 2, 3, 4]}
  - {method: two-unet, seeds: [0, 1, 2, 3, 4]}
  - {method: dda, seeds: [0, 1, 2]}
  - {method: lda, seeds: [0, 1, 2]}
  - {method: bu-net, seeds: [0, 1, 2]}
  - {method: csda, losses: [log], dims: [1, 2, 6], seeds: [0]}
