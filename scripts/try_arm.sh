#!/usr/bin/env bash
# Hold an ARM Python to the bits and the records that x86-64 gave. Usage: try_arm.sh PYTHON
set -euo pipefail
cd "$(dirname "$0")/.."
python=${1:?Name an ARM Python that has the dependencies.}
export PYTHONPATH=$PWD/src OPENBLAS_NUM_THREADS=1
"$python" -c 'import platform; assert platform.machine() in ("aarch64", "arm64")'

# The cells left out take minutes under emulation, and run the same kernels as the rest.
"$python" -m pytest --quiet -p no:cacheprovider tests/test_checkpoints.py \
    tests/test_same_bits.py::test_this_machine_gives_the_bits_known_from_x86 \
    -k "not (test_narma_cells and -10-) and not test_memory_capacity_cell"
"$python" -m esn_campaign check el_nino --only seed=1
