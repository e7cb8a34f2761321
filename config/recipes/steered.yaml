# The default model, sized for a CPU. With a GPU, set network.located_share=1 and training.steps=30000.
model: steered
scenes:
  seconds: 2.2
  talker_odds: [5, 5, 5, 4, 1]
  together_share: 0.5
  walking_share: 0.12
  turning_share: 0.12
  snr_db: [-8, 30]
  sources_share: 0.55
  synthetic_clips: 1000
  generated_heads: 110
training:
  steps: 6000
  batch: 48
  learning_rate: 0.005
  validate_every: 250
  validation_batches: 8
  patience: 30
network:
  located_share: 0.17
