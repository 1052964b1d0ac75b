# The suite `standard-1`. Published results name it, so no value here may ever change: a better
# suite gets a new number. Every setting is written out, so that no later default can move it.
seeds: {start: 1, count: 10}
reservoir: {kind: random, units: 100}
readout: {kind: ridge}
tasks:
  memory:
    {kind: memory_capacity, warmup: 200, samples: 4200, train_fraction: 0.7, max_lag: 200,
     ridge: 1e-6, sum_over: significant}
  NARMA-10:
    {kind: narma, variant: standard, order: 10, warmup: 200, samples: 3000, train_fraction: 0.7}
  parity:
    {kind: parity, order: 4, noise: 0.4, warmup: 100, samples: 3000, train_fraction: 0.5}
  channel:
    {kind: channel_equalisation, snr: 16, warmup: 100, samples: 6000, train_fraction: 0.4}
  Mackey-Glass:
    {kind: mackey_glass, tau: 17, horizon: 84, warmup: 200, samples: 3000, train_fraction: 0.7}
  Lorenz:
    {kind: lorenz, interval: 0.05, horizon: 1, warmup: 100, samples: 3000, train_fraction: 0.6,
     free_run: {steps: 400, starts: 16, threshold: 0.4, error_at: 20}}
  waveforms:
    {kind: classification, noise: 3, warmup: 100, samples: 4000, train_fraction: 0.6}
  El Niño:
    {kind: series, path: standard-1/el_nino.csv, target: temperature, inputs: temperature,
     horizon: 3, warmup: 36, train_fraction: 0.7, changes: false, missing: [], skip_lines: 0,
     check_dates: true}
