#!/usr/bin/env bash
# Install from a wheel and from a git URL, away from the checkout, and run a bundled campaign.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
export NUMBA_CACHE_DIR="$scratch/cache" PYTHONDONTWRITEBYTECODE=1

"${PYTHON:-python3}" -m venv environment
pip() { environment/bin/pip --quiet --disable-pip-version-check "$@"; }
listing() { find environment -type f -printf '%p %T@\n' | sort; }

pip wheel --no-deps --wheel-dir wheels "$repository"
pip install -c "$repository/requirements.lock" wheels/*.whl
chmod -R a-w environment
listing > before
environment/bin/esn-campaign run narma30.yaml
# Root may write anywhere, so permissions alone would prove nothing.
listing | diff before -
diff results/narma30/cells.csv "$repository/results/narma30/cells.csv"

chmod -R u+w environment
pip install --force-reinstall --no-deps "git+file://$repository"
environment/bin/esn-campaign run narma30.yaml --set readout.epochs=1 > /dev/null
echo "Both installations work."
