# The bundled model: the default preset, for longer. bundled.py trains these rounds in turn, and each
# takes under 3 hours on two cores. Beside the settings of `csda train`, a round has:
#   from      the rounds whose mean weights it starts from
#   loose_by  the rim, in pixels, that is voided inside the outlines of a site of wta
#   all_data  whether closeups-more, rotors, backdrops and the renders join closeups and wta
#   network   `second` for the network that the step `second-opinion` asks, which has one round
first: &first
  loose_by: {envA: 8}
  epochs: 24
  steps_per_epoch: 450
  batch_size: 12
  average_steps: 500
  frozen_levels: 0
  generated_share: 0.55
  void_small_pieces: 0.1
second: &second
  <<: *first
  from: [first]
  loose_by: {envA: 8, envB: 3}
  seed: 1
  epochs: 40
  average_steps: 800
  early_size: 256
  learning_rate: 0.002
  encoder_learning_rate: 0.0004
# envB's thin blades are mostly rim, so a model that has gone without it loses them.
third:
  <<: *second
  from: [second]
  loose_by: {envA: 8}
  seed: 2
  epochs: 20
  steps_per_epoch: 780
fourth:
  <<: *first
  from: [third]
  seed: 3
  epochs: 1
  steps_per_epoch: 1600
  average_steps: 300
  learning_rate: 0.0006
  encoder_learning_rate: 0.0001
fifth: &fifth
  <<: *second
  from: [fourth]
  loose_by: {envA: 8}
  all_data: true
  seed: 4
  epochs: 3
  steps_per_epoch: 400
  batch_size: 16
  average_steps: 300
  encoder_learning_rate: 0.0006
  frozen_levels: 3
  generated_share: 0.68
sixth: &sixth
  <<: *fifth
  from: [fifth]
  seed: 6
  epochs: 9
  steps_per_epoch: 500
  average_steps: 800
  learning_rate: 0.0014
  encoder_learning_rate: 0.0004
  generated_share: 0.65
# A few small steps, to fit the batch statistics to the mean weights.
seventh: &mean
  <<: *sixth
  from: [fourth, fifth, sixth]
  seed: 7
  epochs: 1
  steps_per_epoch: 60
  average_steps: 30
  early_size: null
  learning_rate: 0.00005
  encoder_learning_rate: 0.00001
  postprocessing: [more-looks, snap-edges, second-look, drop-specks]
eighth: &eighth
  <<: *sixth
  from: [seventh]
  seed: 8
  epochs: 14
  steps_per_epoch: 400
  average_steps: 1000
  learning_rate: 0.0016
  encoder_learning_rate: 0.0005
ninth:
  <<: *eighth
  from: [eighth]
  seed: 9
  epochs: 4
  steps_per_epoch: 300
  average_steps: 400
  learning_rate: 0.0007
  encoder_learning_rate: 0.00025
  generated_share: 0.6
tenth:
  <<: *mean
  from: [eighth, ninth]
  seed: 10
  postprocessing: [more-looks, second-opinion, snap-edges, second-look, drop-specks]
second-network:
  network: second
  loose_by: {envA: 8}
  all_data: true
  void_small_pieces: 0.1
  generated_share: 0.65
  seed: 11
  epochs: 18
  steps_per_epoch: 100
  average_steps: 150
  learning_rate: 0.002
  encoder_learning_rate: 0.00005
  hard_validation: false
