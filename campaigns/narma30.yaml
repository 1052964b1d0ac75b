title: NARMA-30, A against tanh, each at its own operating point
task: {kind: narma, variant: archive, order: 30, warmup: 300, samples: 8000, train_fraction: 0.8, seed: 1939}
reservoir: {kind: hypercube, dim: 8, leak_rate: 1.0, seeding: archive}
readout: {kind: hcnn, channels: 16, epochs: 600, batch_size: 128, seed: 42}
seeds: [73896, 73897, 73898]
sweep:
  reservoir.history_depth: [28, 30, 32, 34, 36]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.1, inv_sigma2: 250}
      spectral_radius: 0.92
      input_scaling: 0.019
  tanh:
    reservoir: {activation: tanh, spectral_radius: 0.95, input_scaling: 0.1}

# The archived table. Over 600 epochs, pooling amplifies rounding to a few parts in 10,000.
expect:
  - {metric: nrmse, of: mean, arm: A, tolerance: 0.001,
     values: {28: 0.1606, 30: 0.1101, 32: 0.1019, 34: 0.1017, 36: 0.1085, mean: 0.1166}}
  - {metric: nrmse, of: mean, arm: tanh, tolerance: 0.001,
     values: {28: 0.1594, 30: 0.1118, 32: 0.1022, 34: 0.1044, 36: 0.1080, mean: 0.1172}}
  - {metric: nrmse, of: std, arm: A, tolerance: 0.001,
     values: {28: 0.0033, 30: 0.0024, 32: 0.0040, 34: 0.0037, 36: 0.0011}}
  - {metric: nrmse, of: std, arm: tanh, tolerance: 0.001,
     values: {28: 0.0015, 30: 0.0032, 32: 0.0036, 34: 0.0034, 36: 0.0026}}
  - {metric: nrmse, of: delta, arm: A, tolerance: 0.001,
     values: {28: 0.0012, 30: -0.0017, 32: -0.0003, 34: -0.0027, 36: 0.0005, mean: -0.0006}}
