# The paper's study at full size, for a GPU. `csda compare` runs the same without --study.
title: The paper's study
margins: {beats: 0.01, stable: 0.02}
settings: {preset: paper}
grid:
  - {method: csda, losses: [delta, log, product], dims: [4], seeds: [0, 1, 2]}
  - {method: focal, seeds: [0, 1, 2]}
  - {method: two-unet, seeds: [0, 1, 2]}
  - {method: dda, seeds: [0, 1, 2]}
  - {method: lda, seeds: [0, 1, 2]}
  - {method: bu-net, seeds: [0, 1, 2]}
  - {method: csda, losses: [delta, log, product], dims: [1, 2, 3, 5, 6], seeds: [0]}
