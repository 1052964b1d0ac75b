title: Linear memory capacity at M 64 with a weaker drive
task: {kind: memory_capacity, warmup: 2000, samples: 15000, max_lag: 2000, ridge: 1e-4, seed: 12648430}
reservoir: {dim: 11, history_depth: 64, seeding: archive, spectral_radius: 1.0}
seeds: [738956]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
      input_scaling: 0.1
  tanh:
    reservoir: {activation: tanh, input_scaling: 0.06}

expect:
  - {metric: total_mc, arm: A, value: 458, tolerance: 0.6}
  - {metric: total_mc, arm: tanh, value: 1003.6, tolerance: 0.05}
