# An example on real data. The series is NOAA's and in the public domain; see the file's first lines.
title: Forecasting the sea temperature off Peru, A against tanh
task: {kind: series, path: data/el_nino.csv, target: temperature, warmup: 36}
reservoir: {dim: 6, history_depth: 4, spectral_radius: 0.9}
readout: ridge
seeds: {start: 1, count: 10}
sweep:
  task.horizon: [1, 3, 6]
baseline: tanh
arms:
  A:
    reservoir: {activation: lorentz}
  tanh:
    reservoir: {activation: tanh}
