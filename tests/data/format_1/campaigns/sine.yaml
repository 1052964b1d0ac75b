title: Next-step prediction of a sine, A against tanh
task: {kind: sine, warmup: 200, samples: 2000, train_fraction: 0.7}
reservoir: {dim: 8, history_depth: 16, seeding: archive}
readout: {kind: hcnn, epochs: 1500, batch_size: 64, seed: 42}
seeds: [73895, 84745874578]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
      spectral_radius: 0.90
      input_scaling: 0.1
  tanh:
    reservoir: {activation: tanh, spectral_radius: 0.98, input_scaling: 0.1}

# The errors are at the floor that float32 sets, so they are held to a bound.
# The references are from an earlier revision of the note.
expect:
  - {metric: r2, of: cell, reference: 1.0, min: 0.999999}
  - {metric: nrmse, of: cell, arm: A, seed: 73895, reference: 7.0e-5, max: 2e-4}
  - {metric: nrmse, of: cell, arm: A, seed: 84745874578, reference: 8.5e-5, max: 2e-4}
  - {metric: nrmse, of: cell, arm: tanh, seed: 73895, reference: 4.6e-5, max: 2e-4}
  - {metric: nrmse, of: cell, arm: tanh, seed: 84745874578, reference: 8.1e-5, max: 2e-4}
