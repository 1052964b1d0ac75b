# Run this with `esn-campaign run`. Only `task` is required; `esn-campaign list` shows all kinds.
title: A against tanh on NARMA-10

task: {kind: narma, order: 10, samples: 4000}
# task: {kind: series, path: data.csv, target: 2, horizon: 1}    # your own data

reservoir: {kind: hypercube, dim: 7}
readout: ridge                        # or {kind: hcnn, epochs: 100}, which is much slower

seeds: {start: 1, count: 5}           # one replicate each; a verdict needs five

sweep:                                # any setting, by its dotted path
  reservoir.history_depth: [4, 16]

baseline: tanh                        # Δ = arm − baseline
margin: {nrmse: 0.005}                # a difference within this counts as equivalent
arms:                                 # each overrides any part of task, reservoir or readout
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.1, sigma: 0.063}
      # activation: {kind: python, file: mine.py}                # your own function
  tanh:
    reservoir: {activation: tanh}

tune:                                 # a comparison is fair only if each arm is at its best point
  budget: 16
  ranges:
    reservoir.spectral_radius: {linear: [0.6, 1.1]}
    reservoir.input_scaling: {log: [0.005, 1]}
    reservoir.input_bias: {linear: [0, 1.5]}
