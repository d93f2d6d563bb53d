# The bundled model: the default preset, for longer. bundled.py trains these rounds, each from the
# one before. `loose_by` is the rim, in pixels, that is voided inside the outlines of a site of wta.
first:
  loose_by: {envA: 8}
  epochs: 24
  steps_per_epoch: 450
  batch_size: 12
  average_steps: 500
second:
  loose_by: {envA: 8, envB: 3}
  seed: 1
  epochs: 40
  average_steps: 800
  early_size: 256
  learning_rate: 0.002
  encoder_learning_rate: 0.0004
# envB's thin blades are mostly rim, so a model that has gone without it loses them.
third:
  loose_by: {envA: 8}
  seed: 2
  epochs: 20
  steps_per_epoch: 780
  average_steps: 800
  early_size: 256
  learning_rate: 0.002
  encoder_learning_rate: 0.0004
model:
  loose_by: {envA: 8}
  seed: 3
  epochs: 1
  steps_per_epoch: 1600
  average_steps: 300
  learning_rate: 0.0006
  encoder_learning_rate: 0.0001
