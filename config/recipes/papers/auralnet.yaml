# AuralNet's Table 1, in 2.5 hours on one core. docs/reproduction.md says how to train for as long as the paper.
model: auralnet
protocol:
  training_scenes: 98136
  test_scenes: 200
training:
  minutes: 30  # for each of the five networks
  steps: 1000000
  batch: 128
  learning_rate: 0.003
  bfloat16: true
  validate_every: 1000
  validation_batches: 16
  patience: 1000
network:
  dropout: 0.1
