title: Where the units live at the archived NARMA-30 operating points
task: {kind: narma, variant: archive, order: 30, seed: 1939}
reservoir: {dim: 8, history_depth: 32, seeding: archive}
readout: {kind: hcnn, epochs: 600, batch_size: 128, seed: 42}
seeds: [73896, 73897, 73898]
histogram: true
baseline: tanh
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.1, inv_sigma2: 250}
      spectral_radius: 0.92
      input_scaling: 0.019
  tanh:
    reservoir: {activation: tanh, spectral_radius: 0.95, input_scaling: 0.1}
