# BiL's error against SNR and its Table 1, with the shipped weights. docs/reproduction.md has the command.
model: bil
protocol:
  snrs_db: [-25, -20, -15, -10, -5, 0, 5, 10, 15, 20, 25]
  noisy_repeats: 1
  clean_repeats: 2
  seconds: 2
