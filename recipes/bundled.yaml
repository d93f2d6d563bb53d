# The bundled model: the default preset, for longer. docs/model-card.md has the command.
epochs: 48
steps_per_epoch: 250
max_minutes: 58
