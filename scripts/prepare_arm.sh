#!/usr/bin/env bash
# Make FOLDER/bin/python: Debian's arm64 Python under QEMU, with the locked aarch64 wheels.
# It needs Debian 12 or later. Packages are only unpacked, so it needs no root and installs nothing.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:?Name the folder to prepare.}"
cd "$1"
folder=$PWD
rm -rf apt qemu root
mkdir -p apt/lists/partial apt/archives/partial bin qemu root
touch apt/status

apt_get() {
    local architecture=$1
    shift
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" \
        -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# unpack ARCHITECTURE TARGET PACKAGE...
unpack() {
    apt_get "$1" update
    apt_get "$1" install --yes --download-only --no-install-recommends "${@:3}"
    for package in apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$2"
        rm "$package"
    done
}

unpack "$(dpkg --print-architecture)" qemu qemu-user-static
unpack arm64 root python3 libstdc++6
[ -e root/lib ] || ln -s usr/lib root/lib

# With -0, sys.executable is this wrapper, so child processes are emulated too.
cat > bin/python <<'WRAPPER'
#!/bin/sh
folder=$(cd "$(dirname "$0")/.." && pwd)
export PYTHONHOME="$folder/root/usr" PYTHONNOUSERSITE=1
exec "$folder/qemu/usr/bin/qemu-aarch64-static" -cpu neoverse-n1 -L "$folder/root" \
    -0 "$folder/bin/python" "$folder/root/usr/bin/python3" "$@"
WRAPPER
chmod +x bin/python

version=$(bin/python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
packages=root/usr/lib/python3/dist-packages
uv pip install --quiet --target "$packages" --python-version "$version" \
    --python-platform aarch64-manylinux_2_36 --constraints "$repository/requirements.lock" \
    --requirements "$repository/pyproject.toml" pytest hypothesis
