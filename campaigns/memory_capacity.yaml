title: Linear memory capacity, A against tanh at one operating point
task: {kind: memory_capacity, warmup: 2000, samples: 15000, max_lag: 2000, ridge: 1e-4, seed: 12648430}
reservoir: {dim: 11, seeding: archive, spectral_radius: 1.0, input_scaling: 0.2}
seeds: [738956]
sweep:
  reservoir.history_depth: [1, 4, 16, 64]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
  tanh:
    reservoir: {activation: tanh}

expect:
  - {metric: total_mc, arm: tanh, tolerance: 0.02, values: {1: 41.14, 4: 101.78, 16: 214.37, 64: 751.78}}
  - {metric: total_mc, arm: A, tolerance: 0.02, values: {16: 178.89, 64: 520.91}}
  # These two are chaotic: a nudge of the weights' last bit moves them with a std of 0.16 and 0.20.
  - {metric: total_mc, arm: A, tolerance: 0.7, values: {1: 27.37}}
  - {metric: total_mc, arm: A, tolerance: 0.9, values: {4: 77.44}}
  - {metric: total_mc, of: ratio, tolerance: 0.025, values: {1: 0.67, 4: 0.76, 16: 0.83, 64: 0.69}}
