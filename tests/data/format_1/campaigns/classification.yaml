title: Waveform classification, A against tanh
task: {kind: classification, warmup: 300, samples: 12000, train_fraction: 0.7, seed: 123456}
reservoir: {dim: 8, history_depth: 16, seeding: archive}
readout: {kind: hcnn, epochs: 50, batch_size: 32, seed: 42}
seeds: [73895]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.4, inv_sigma2: 200}
      spectral_radius: 0.90
      input_scaling: 0.1
  tanh:
    reservoir: {activation: tanh, spectral_radius: 0.99, input_scaling: 1.5}

expect:
  - {metric: accuracy, reference: 1.000, min: 0.999}    # the note's 100.0%
