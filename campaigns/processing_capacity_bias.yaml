# processing_capacity has no bias, so neither arm there can have any capacity of even degree.
# This gives both the default one. The search is shorter, since it now has every degree to go through.
title: Information processing capacity with a bias, A against tanh at one operating point
task: {kind: processing_capacity, samples: 30000, max_degree: 5, max_targets: 20000, patience: 4}
reservoir: {dim: 5, seeding: archive, spectral_radius: 1.0, input_scaling: 0.2, input_bias: 0.3}
seeds: {start: 1, count: 8}
sweep:
  reservoir.history_depth: [1, 4]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
  tanh:
    reservoir: {activation: tanh}
