# The bundled model: the default preset, for longer. bundled.py trains it in these two rounds.
first:
  epochs: 24
  steps_per_epoch: 450
  batch_size: 12
  average_steps: 500
second:
  seed: 1
  epochs: 40
  average_steps: 800
  early_size: 256
  learning_rate: 0.002
  encoder_learning_rate: 0.0004
