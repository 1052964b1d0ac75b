# The ridge arms of narma30_controls, on the same seeds, with a bias and with equal tuning.
title: NARMA-30 with a linear readout, each reservoir with a bias and tuned
task: {kind: narma, variant: archive, order: 30}
reservoir: {spectral_radius: 0.95, input_scaling: 0.1, input_bias: 0.3}
readout: ridge
seeds: {start: 1, count: 10}
baseline: delay line
margin: {nrmse: 0.002}
arms:
  hypercube: {reservoir: {kind: hypercube, dim: 8, history_depth: 32, seeding: archive}}
  random: {reservoir: {kind: random, units: 256}}
  cycle: {reservoir: {kind: cycle, units: 256}}
  delay line: {reservoir: {kind: delay_line, units: 64, input_scaling: 1}}
tune:
  budget: 32
  ranges:
    reservoir.spectral_radius: {linear: [0.8, 1.1]}
    reservoir.input_scaling: {log: [0.003, 1]}
    reservoir.input_bias: {log: [0.01, 2]}
