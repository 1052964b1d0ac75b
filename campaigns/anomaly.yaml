title: Streaming anomaly detection, A against tanh
task: {kind: anomaly, seed: 123456}
reservoir: {dim: 8, history_depth: 16, seeding: archive}
readout: {kind: hcnn, channels: 8, epochs: 1000, batch_size: 64, seed: 42}
seeds: [73895]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
      spectral_radius: 0.90
      input_scaling: 0.1
  tanh:
    reservoir: {activation: tanh, spectral_radius: 0.99, input_scaling: 1.9}

# Baselines and ratios are from an earlier revision of the note, which names no windows for its
# noise, offset and speed ratios. Windows 6, 16 and 24 fit them.
expect:
  - {metric: flagged_windows, windows: [6, 7, 8, 14, 15, 16, 22, 23, 24, 25]}
  - {metric: baseline_rmse, arm: A, value: 0.006149, tolerance: 0.00005}
  - {metric: baseline_rmse, arm: tanh, value: 0.006124, tolerance: 0.00005}
  - {metric: window_ratio_6, arm: A, value: 11.9, tolerance: 1}
  - {metric: window_ratio_16, arm: A, value: 45.7, tolerance: 1}
  - {metric: window_ratio_24, arm: A, value: 38.1, tolerance: 1}
  - {metric: window_ratio_6, arm: tanh, value: 11.8, tolerance: 1}
  - {metric: window_ratio_16, arm: tanh, value: 50.1, tolerance: 1}
  - {metric: window_ratio_24, arm: tanh, value: 40.3, tolerance: 1}
