# Published with the live library. The grid does not state its bias; 0.02 reproduces it.
title: The memory-capacity grid of hypercube-esn 2.0
task: {kind: memory_capacity, warmup: 4000, samples: 25000, max_lag: 4000, ridge: 1e-4, seed: 12648430}
reservoir: {seeding: library, input_scaling: 0.06, bias_scaling: 0.02}
seeds: [47397376]
sweep:
  reservoir.dim: [5, 8, 11]
  reservoir.history_depth: [1, 2, 4, 8, 16, 32, 40, 48, 56, 64]
  reservoir.spectral_radius: [0.9, 0.95, 1.0]
arms:
  tanh:
    reservoir: {activation: tanh}

# The tolerance is 0.02, as for every memory-capacity cell that is not chaotic. None of these is:
# at radius 1.0 a perturbation grows by a factor of 20 at most over the run.
expect:
  - {metric: total_mc, at: {dim: 5, history_depth: 1}, tolerance: 0.02, values: {0.9: 18.83, 0.95: 19.38, 1.0: 18.70}}
  - {metric: total_mc, at: {dim: 5, history_depth: 2}, tolerance: 0.02, values: {0.9: 22.34, 0.95: 24.29, 1.0: 22.26}}
  - {metric: total_mc, at: {dim: 5, history_depth: 4}, tolerance: 0.02, values: {0.9: 29.47, 0.95: 30.08, 1.0: 27.52}}
  - {metric: total_mc, at: {dim: 5, history_depth: 8}, tolerance: 0.02, values: {0.9: 29.75, 0.95: 29.82, 1.0: 27.95}}
  - {metric: total_mc, at: {dim: 5, history_depth: 16}, tolerance: 0.02, values: {0.9: 29.92, 0.95: 29.83, 1.0: 28.53}}
  - {metric: total_mc, at: {dim: 5, history_depth: 32}, tolerance: 0.02, values: {0.9: 29.76, 0.95: 29.95, 1.0: 26.55}}
  - {metric: total_mc, at: {dim: 5, history_depth: 40}, tolerance: 0.02, values: {0.9: 29.75, 0.95: 30.05, 1.0: 29.11}}
  - {metric: total_mc, at: {dim: 5, history_depth: 48}, tolerance: 0.02, values: {0.9: 28.85, 0.95: 30.09, 1.0: 24.88}}
  - {metric: total_mc, at: {dim: 5, history_depth: 56}, tolerance: 0.02, values: {0.9: 25.98, 0.95: 29.99, 1.0: 25.44}}
  - {metric: total_mc, at: {dim: 5, history_depth: 64}, tolerance: 0.02, values: {0.9: 23.86, 0.95: 29.91, 1.0: 26.66}}
  - {metric: total_mc, at: {dim: 8, history_depth: 1}, tolerance: 0.02, values: {0.9: 30.04, 0.95: 34.05, 1.0: 35.74}}
  - {metric: total_mc, at: {dim: 8, history_depth: 2}, tolerance: 0.02, values: {0.9: 39.37, 0.95: 49.70, 1.0: 59.37}}
  - {metric: total_mc, at: {dim: 8, history_depth: 4}, tolerance: 0.02, values: {0.9: 46.92, 0.95: 63.31, 1.0: 86.76}}
  - {metric: total_mc, at: {dim: 8, history_depth: 8}, tolerance: 0.02, values: {0.9: 60.28, 0.95: 91.28, 1.0: 158.25}}
  - {metric: total_mc, at: {dim: 8, history_depth: 16}, tolerance: 0.02, values: {0.9: 66.58, 0.95: 108.63, 1.0: 233.33}}
  - {metric: total_mc, at: {dim: 8, history_depth: 32}, tolerance: 0.02, values: {0.9: 63.71, 0.95: 121.43, 1.0: 243.35}}
  - {metric: total_mc, at: {dim: 8, history_depth: 40}, tolerance: 0.02, values: {0.9: 68.91, 0.95: 123.07, 1.0: 249.44}}
  - {metric: total_mc, at: {dim: 8, history_depth: 48}, tolerance: 0.02, values: {0.9: 51.03, 0.95: 130.70, 1.0: 168.82}}
  - {metric: total_mc, at: {dim: 8, history_depth: 56}, tolerance: 0.02, values: {0.9: 55.92, 0.95: 127.95, 1.0: 248.86}}
  - {metric: total_mc, at: {dim: 8, history_depth: 64}, tolerance: 0.02, values: {0.9: 61.47, 0.95: 125.86, 1.0: 169.56}}
  - {metric: total_mc, at: {dim: 11, history_depth: 1}, tolerance: 0.02, values: {0.9: 37.06, 0.95: 45.57, 1.0: 54.74}}
  - {metric: total_mc, at: {dim: 11, history_depth: 2}, tolerance: 0.02, values: {0.9: 48.96, 0.95: 62.63, 1.0: 78.93}}
  - {metric: total_mc, at: {dim: 11, history_depth: 4}, tolerance: 0.02, values: {0.9: 55.85, 0.95: 74.90, 1.0: 108.23}}
  - {metric: total_mc, at: {dim: 11, history_depth: 8}, tolerance: 0.02, values: {0.9: 69.78, 0.95: 106.15, 1.0: 207.41}}
  - {metric: total_mc, at: {dim: 11, history_depth: 16}, tolerance: 0.02, values: {0.9: 75.40, 0.95: 119.18, 1.0: 257.84}}
  - {metric: total_mc, at: {dim: 11, history_depth: 32}, tolerance: 0.02, values: {0.9: 79.88, 0.95: 150.05, 1.0: 779.48}}
  - {metric: total_mc, at: {dim: 11, history_depth: 40}, tolerance: 0.02, values: {0.9: 79.65, 0.95: 149.93, 1.0: 591.12}}
  - {metric: total_mc, at: {dim: 11, history_depth: 48}, tolerance: 0.02, values: {0.9: 74.03, 0.95: 164.95, 1.0: 904.21}}
  - {metric: total_mc, at: {dim: 11, history_depth: 56}, tolerance: 0.02, values: {0.9: 57.34, 0.95: 162.10, 1.0: 954.07}}
  - {metric: total_mc, at: {dim: 11, history_depth: 64}, tolerance: 0.02, values: {0.9: 64.00, 0.95: 161.70, 1.0: 993.28}}
