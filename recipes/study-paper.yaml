# The `paper` preset at its full size, for as long as two cores allow.
title: The paper preset at full size
margins: {beats: 0.01, stable: 0.02}
settings: {preset: paper}
grid:
  - {method: csda, losses: [delta], seeds: [0], settings: {max_minutes: 100}}
