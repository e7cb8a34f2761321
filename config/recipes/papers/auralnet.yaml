# AuralNet's Table 1, in 45 minutes on one core. docs/reproduction.md says how to train for as long as the paper.
model: auralnet
protocol:
  training_scenes: 98136
  test_scenes: 200
  final_steps: [3000, 3600]
  final_learning_rate: 0.0015
training:
  steps: 1200  # for each of the five networks
  batch: 128
  learning_rate: 0.005
  bfloat16: true
  validate_every: 600
  validation_batches: 8
network:
  dropout: 0  # too few passes to learn the scenes by heart
