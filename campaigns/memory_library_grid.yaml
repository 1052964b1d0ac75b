# Published with the live library. The grid does not state its bias; 0.02 reproduces it.
title: The memory-capacity grid of hypercube-esn 2.0
task: {kind: memory_capacity, warmup: 4000, samples: 25000, max_lag: 4000, ridge: 1e-4, seed: 12648430}
reservoir: {dim: 8, seeding: library, input_scaling: 0.06, bias_scaling: 0.02}
seeds: [47397376]
sweep:
  reservoir.history_depth: [1, 4, 16, 32]
  reservoir.spectral_radius: [0.9, 0.95, 1.0]
arms:
  tanh:
    reservoir: {activation: tanh}

expect:
  - {metric: total_mc, at: {history_depth: 1}, tolerance: 0.02, values: {0.9: 30.04, 0.95: 34.05, 1.0: 35.74}}
  - {metric: total_mc, at: {history_depth: 4}, tolerance: 0.02, values: {0.9: 46.92, 0.95: 63.31, 1.0: 86.76}}
  - {metric: total_mc, at: {history_depth: 16}, tolerance: 0.02, values: {0.9: 66.58, 0.95: 108.63, 1.0: 233.33}}
  - {metric: total_mc, at: {history_depth: 32}, tolerance: 0.02, values: {0.9: 63.71, 0.95: 121.43, 1.0: 243.35}}
