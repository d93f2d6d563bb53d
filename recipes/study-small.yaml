# The paper's study, scaled for two cores in the same way for every method.
# It has no grid of its own, so it runs that of study-full.yaml.
title: The paper's study, scaled down
margins: {beats: 0.01, stable: 0.02}
settings:
  preset: paper
  size: 128
  widths: [8, 16, 32, 64, 128]
  segmentation_widths: [8, 16, 32, 64, 128]
  learning_rate: 0.001
  epochs: 25
masks:
  peer: ../runs/peer-masks
