# Ten-second scenes for 'binaural-loc simulate'. docs/training.md lists every setting.
scenes:
  seconds: 10
  talker_odds: [1, 3, 3, 2]
  together_share: 0.2
  snr_db: [0, 30]
