# From `examples/NARMA` of David Liptak's HypercubeESN: the first three of its 20 seeds, at full size.
# Its logs do not print the bias or the readout's seed, so those two are from its source.
title: NARMA-30, 50 and 70 as hypercube-esn 2.0 publishes them
task: {kind: narma, variant: archive, warmup: 300, samples: 32000, train_fraction: 0.8, seed: 1939}
reservoir:
  kind: hypercube
  dim: 10
  history_depth: 32
  seeding: library
  spectral_radius: 0.99
  input_scaling: 0.03
  leak_rate: 1.0
  bias_scaling: 0.02
  input_bias: 0
readout:
  kind: hcnn
  design: library
  slices: 2
  channels: 16
  epochs: 600
  batch_size: 128
  learning_rate: 0.0015
  final_rate_fraction: 0.005
  restore_best: true
  seed: 3423555
seeds: [147792, 221691, 295592]
sweep:
  task.order: [30, 50, 70]
arms:
  tanh:
    reservoir: {activation: tanh}

# The tolerances were fixed before any of these cells was computed. A smaller cell (dim 8, 8,000
# samples, the first seed, all else the same) was trained five more times at each order: twice with
# every state moved by its last bit, and three times with other shuffles, since upstream's Windows
# build may shuffle otherwise. The root mean square of the change in NRMSE was:
#
#   order   NRMSE   last bit   shuffle   all five
#      30   0.098     0.0003    0.0002    0.00025
#      50   0.171     0.0032    0.0022    0.0026
#      70   0.298     0.0041    0.0258    0.020
#
# Each tolerance is three times the last column to one digit, and at least the 0.001 of `narma30`.
# At orders 50 and 70 that is more than the std between upstream's seeds, so those figures test the
# level of the error and cannot tell one seed from another.
expect:
  - {metric: nrmse, of: cell, seed: 147792, at: {order: 30}, value: 0.0442, tolerance: 0.001}
  - {metric: nrmse, of: cell, seed: 221691, at: {order: 30}, value: 0.0493, tolerance: 0.001}
  - {metric: nrmse, of: cell, seed: 295592, at: {order: 30}, value: 0.0473, tolerance: 0.001}
  - {metric: nrmse, of: cell, seed: 147792, at: {order: 50}, value: 0.0794, tolerance: 0.008}
  - {metric: nrmse, of: cell, seed: 221691, at: {order: 50}, value: 0.0766, tolerance: 0.008}
  - {metric: nrmse, of: cell, seed: 295592, at: {order: 50}, value: 0.0803, tolerance: 0.008}
  - {metric: nrmse, of: cell, seed: 147792, at: {order: 70}, value: 0.1637, tolerance: 0.06}
  - {metric: nrmse, of: cell, seed: 221691, at: {order: 70}, value: 0.1499, tolerance: 0.06}
  - {metric: nrmse, of: cell, seed: 295592, at: {order: 70}, value: 0.1499, tolerance: 0.06}
