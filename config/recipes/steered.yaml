# The default model, sized for a CPU. docs/training.md says what to set for a GPU.
model: steered
scenes:
  seconds: 4.8
  talker_odds: [4, 5, 5, 4, 1]
  together_share: 0.5
  walking_share: 0.12
  turning_share: 0.12
  upright_share: 0.5
  snr_db: [-10, 30]
  sources_share: 0.55
  synthetic_clips: 2500
  generated_heads: 90
training:
  steps: 12000
  batch: 10
  splits: [1, 4, 2, 4]
  echoes: 1
  learning_rate: 0.0015
  weight_decay: 0.15
  validate_every: 500
  validation_batches: 16
  patience: 30
network:
  located_share: 0.2
  average_share: 0.45
