"""What, besides its settings and data, decides a cell's numbers."""

import functools
import hashlib
import re
from importlib import metadata
from pathlib import Path

_MODEL_FOLDERS = ("numerics", "activations", "reservoirs", "readouts", "tasks")
_LIBRARIES = ("numpy", "scipy", "numba", "llvmlite")


@functools.cache
def library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _LIBRARIES}


@functools.cache
def model_digest() -> str:
    """A hash of the model's source and the numerical libraries' versions."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(repr(library_versions()).encode())
    sources = [path for name in _MODEL_FOLDERS for path in sorted((package / name).rglob("*.py"))]
    for path in (*sources, package / "experiment.py", package / "text.py"):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


@functools.cache
def kernel_digest(package: str) -> str:
    """A hash of all that the kernels of one package of the model are compiled from."""
    numerics = Path(__file__).parent
    digest = hashlib.sha256(repr(library_versions()).encode())
    for name in ("tiles.py", "elementary.py"):
        digest.update((numerics / name).read_bytes())
    for path in sorted((numerics.parent / (package or "numerics")).rglob("*.py")):
        if re.search(rb"\.(jit|tiles|elementary) import", source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()
