# BiL for human heads in general. docs/training.md lists every setting.
model: bil
scenes:
  seconds: 1.5
  talker_odds: [0, 1]
  together_share: 1
  upright_share: 0.85
  walking_share: 0.1
  snr_db: [-16, 22]
  sources_share: 0.1
  sources_snr_db: [5, 20]
  synthetic_clips: 300
training:
  steps: 2000
  batch: 16
  learning_rate: 0.002
  validate_every: 500
  validation_batches: 24
  bfloat16: true
network:
  ear_noise_share: 0.25
  signed_weight: 1
