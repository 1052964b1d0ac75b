# From an earlier revision of the note. It made A look like a winner, because tanh was not tuned.
title: NARMA-30, the superseded sweep with both arms at one operating point
task: {kind: narma, variant: archive, order: 30, seed: 1939}
reservoir: {dim: 8, seeding: archive, spectral_radius: 0.92, input_scaling: 0.04}
readout: {kind: hcnn, epochs: 600, batch_size: 128, seed: 42}
seeds: [73896, 73897]
sweep:
  reservoir.history_depth: [16, 32, 48]
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.5, inv_sigma2: 100}
  tanh:
    reservoir: {activation: tanh}

expect:
  - {metric: nrmse, arm: A, tolerance: 0.003, values: {16: 0.2618, 32: 0.1046}}
  - {metric: nrmse, arm: A, tolerance: 0.003, values: {48: 0.1353},
     note: A at M 48 is the loosest match of the archive. The cause is not known.}
  - {metric: nrmse, arm: tanh, tolerance: 0.003, values: {16: 0.1601, 32: 0.1098, 48: 0.1538}}
