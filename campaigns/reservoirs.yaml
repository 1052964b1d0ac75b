# Each reservoir has 128 units. Tuning gives nvar the best delays, stride and degree that make at
# most as many features, which on some tasks is far fewer.
title: Five kinds of reservoir with up to 128 features, tuned on the standard suite
tasks: standard-1
tune: true
margin: 5%
baseline: random
arms:
  hypercube: {reservoir: {kind: hypercube, dim: 7, history_depth: 4}}
  cycle: {reservoir: {kind: cycle, units: 128}}
  stack:
    reservoir: {kind: stack, layers: [{kind: random, units: 64}, {kind: random, units: 64}]}
  nvar: {reservoir: nvar}
  random: {reservoir: {kind: random, units: 128}}
