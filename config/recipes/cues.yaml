# One still talker in diffuse noise, for 'binaural-loc simulate cues': recordings to try enhancers on.
scenes:
  seconds: 2
  talker_odds: [0, 1]
  together_share: 1
  elevation_deg: [0, 0]
  distance_m: [1, 3]
  t60_s: [0.3, 0.6]
  snr_db: [-17.4, 17.4]
  sources_share: 0
  flaws_share: 0
  synthetic_clips: 20
