# The `paper` preset at its full size, for as long as two cores allow. `log` is here to show
# whether its collapse in study-small.yaml comes from the scaling.
title: The paper preset at full size
margins: {beats: 0.01, stable: 0.02}
settings: {preset: paper}
grid:
  - {method: csda, losses: [log], seeds: [0], settings: {max_minutes: 65}}
  - {method: csda, losses: [delta], seeds: [0], settings: {max_minutes: 100}}
