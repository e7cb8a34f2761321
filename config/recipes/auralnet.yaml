# AuralNet for human heads in general. docs/training.md lists every setting.
model: auralnet
scenes:
  seconds: 1
  talker_odds: [1, 4, 4, 3]
  together_share: 0.85
  level_spread_db: 4
  apart_deg: 15
  upright_share: 0.7
  snr_db: [-3, 28]
  sources_share: 0.2
  sources_snr_db: [0, 20]
  synthetic_clips: 300
training:
  steps: 10000
  batch: 200
  learning_rate: 0.003
  validate_every: 1000
network:
  azimuth_sectors: 8
  elevation_sectors: 3
  dropout: 0  # no scene is seen twice
