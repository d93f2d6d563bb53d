# The bundled model: the default preset, for longer. bundled.py trains it.
epochs: 24
steps_per_epoch: 450
batch_size: 12
average_steps: 500
