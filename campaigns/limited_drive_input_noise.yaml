# The counterpart of limited_drive, with the noise where A's boost amplifies it too.
title: NARMA-30 with a capped drive and noise before the activation
task: {kind: narma, variant: archive, order: 30}
reservoir: {dim: 8, history_depth: 32, seeding: archive, spectral_radius: 0.92, input_scaling: 0.02}
readout: {kind: hcnn, epochs: 100, batch_size: 128}
seeds: {start: 1, count: 10}
baseline: tanh
margin: {nrmse: 0.002}
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.1, inv_sigma2: 250}
  tanh:
    reservoir: {activation: tanh}
tune:
  budget: 48
  ranges:
    reservoir.spectral_radius: {linear: [0.8, 1.02]}
    reservoir.input_scaling: {log: [0.005, 0.02]}    # the cap
sweep:
  reservoir.noise_before: [0.001, 0.003]
