# AuralNet for human heads in general. docs/training.md lists every setting.
model: auralnet
scenes:
  seconds: 1
  talker_odds: [1, 4, 4, 3]
  together_share: 0.85
  level_spread_db: 4
  apart_deg: 15
  upright_share: 0.7
  snr_db: [-5, 25]
  sources_share: 0.2
  sources_snr_db: [0, 20]
  synthetic_clips: 300
training:
  steps: 6000
  batch: 64
  echoes: 1
  learning_rate: 0.0025
  validate_every: 1000
  validation_batches: 32
network:
  azimuth_sectors: 8
  elevation_sectors: 3
  dropout: 0  # no scene is seen twice
