#!/usr/bin/env bash
# Run the tests at the lowest or the newest versions of the dependencies, in build/lowest or
# build/newest. Usage: try_versions.sh lowest|newest PYTHON [arguments for pytest]
set -euo pipefail
cd "$(dirname "$0")/.."
[[ ${1:-} =~ ^(lowest|newest)$ ]] || { echo "Say lowest or newest." >&2; exit 2; }
folder=build/$1

uv venv --quiet --clear --python "$2" "$folder"
# Only the benchmarks use rclib, and it takes minutes to compile where it has no wheel.
echo rclib > "$folder/unused.txt"
install() { uv pip install --quiet --python "$folder" --excludes "$folder/unused.txt" "$@"; }
if [ "$1" = lowest ]; then
    # Only what users install is held to its lower bound. The tools for testing take any that fit.
    uv pip compile --quiet pyproject.toml --extra cluster --extra excel --extra parquet \
        --python "$folder" --resolution lowest-direct --no-deps > "$folder/bounds.txt"
    install --constraints "$folder/bounds.txt" -e ".[dev]"
else
    install --upgrade -e ".[dev]"
fi
install --no-deps aeon==1.7.0

uv pip freeze --python "$folder" > "$folder/versions.txt"
"$folder/bin/pytest" -n auto -o cache_dir="$folder/.pytest_cache" "${@:3}"
