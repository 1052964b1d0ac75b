# Not in the archive, whose table has one seed.
title: Linear memory capacity over three seeds
task: {kind: memory_capacity, warmup: 2000, samples: 15000, max_lag: 2000, ridge: 1e-4, seed: 12648430}
reservoir: {dim: 11, seeding: archive, spectral_radius: 1.0, input_scaling: 0.2}
seeds: [738956, 738957, 738958]
sweep:
  reservoir.history_depth: [1, 4, 16, 64]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
  tanh:
    reservoir: {activation: tanh}
