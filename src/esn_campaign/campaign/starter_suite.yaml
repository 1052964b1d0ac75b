# Run this with `esn-campaign run`. It compares the arms on eight tasks, and gives one verdict.
title: My idea against tanh

tasks: standard                       # memory, nonlinearity, forecasts, classes and real data
# tasks: [standard, {laser: {kind: series, path: laser.txt}}]    # with your own data too

tune: true                            # each arm is tuned for each task, with the same budget
margin: 5%                            # a ratio within this counts as equivalent

baseline: tanh                        # a ratio above 1 is better than this arm
arms:                                 # each overrides any part of the reservoir or the readout
  mine:
    reservoir:
      activation: {kind: lorentz, gamma: 1.1}
      # activation: {kind: python, file: mine.py}                # your own function
  tanh: {}
