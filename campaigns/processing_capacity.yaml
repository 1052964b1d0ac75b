# The operating point of the archived memory table, on 32 units, where the search can go deep.
title: Information processing capacity, A against tanh at one operating point
task: {kind: processing_capacity, samples: 60000, max_degree: 7, max_targets: 200000, patience: 5}
reservoir: {dim: 5, seeding: archive, spectral_radius: 1.0, input_scaling: 0.2}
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
