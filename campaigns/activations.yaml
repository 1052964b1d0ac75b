# Does the shape of A matter anywhere? `steep tanh` has A's slope at 0 and tanh's shape. Tuning can
# scale its weights back to those of tanh, so it is a control that should win and lose nothing.
title: A and the catalogue of activations against tanh, tuned on the standard suite
tasks: standard-1
tune: true
margin: 5%
baseline: tanh
arms:
  A: {reservoir: {activation: {kind: lorentz, gamma: 1.1, inv_sigma2: 250}}}
  steep tanh: {reservoir: {activation: {kind: tanh, gain: 2.1}}}
  sigmoid: {reservoir: {activation: sigmoid}}
  softplus: {reservoir: {activation: softplus}}
  relu: {reservoir: {activation: relu}}
  leaky relu: {reservoir: {activation: leaky_relu}}
  linear: {reservoir: {activation: linear}}
  tanh: {reservoir: {activation: tanh}}
