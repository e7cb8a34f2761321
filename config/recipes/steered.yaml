# The default model. docs/training.md lists every setting.
model: steered
scenes:
  seconds: 3
  talker_odds: [3, 5, 5, 4, 1]
  together_share: 0.45
  walking_share: 0.12
  turning_share: 0.12
  snr_db: [-8, 28]
  sources_share: 0.45
  synthetic_clips: 1500
  generated_heads: 110
training:
  steps: 30000
  batch: 48
  learning_rate: 0.003
  validate_every: 2000
