# The cap on input scaling is about where the archive ran A, and a fifth of where it ran tanh.
title: NARMA-30 with a capped drive, rounded states and noise after the activation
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
  tanh(2.1s):    # A's slope at 0, without its shape
    reservoir:
      activation: {kind: tanh, gain: 2.1}
  tanh:
    reservoir: {activation: tanh}
tune:
  budget: 48
  ranges:
    reservoir.spectral_radius: {linear: [0.8, 1.02]}
    reservoir.input_scaling: {log: [0.005, 0.02]}    # the cap
sweep:
  reservoir.state_bits: [8, 10, 16]
  reservoir.noise_after: [0, 0.001, 0.003]
