"""Reads and writes a model's files, which are named by their content.

This needs no torch, so the web process can use it.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from tagger.errors import TaggerError
from tagger.files import write_whole

FORMAT = 4


def write_manifest(folder: Path, manifest: dict[str, Any]) -> str:
    return write_file(folder, json.dumps(manifest).encode(), ".json")


def read_manifest(folder: Path, name: str) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(read_file(folder, name))
    if manifest["format"] > FORMAT:
        raise TaggerError("This model was saved by a newer release. Upgrade Tagger.")
    return manifest


def is_whole(folder: Path, name: str) -> bool:
    """Tells whether a model's manifest and weights are all there and undamaged."""
    try:
        manifest = read_manifest(folder, name)
        network = manifest.get("network") or manifest.get("hptd") or {}  # format 1's name
        for file in filter(None, [manifest["combiner"], network.get("weights")]):
            read_file(folder, file)
    except TaggerError:
        return False
    return True


def with_lean(folder: Path, name: str, lean: int) -> str:
    """Writes a manifest of the same model and weights with its thresholds moved, and names it."""
    manifest = read_manifest(folder, name)
    manifest["thresholds"]["lean"] = lean
    return write_manifest(folder, manifest)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def write_file(folder: Path, content: bytes, suffix: str) -> str:
    """Writes content under the name of its digest, and returns that name."""
    path = folder / (_digest(content) + suffix)
    write_whole(path, content)
    return path.name


def read_file(folder: Path, name: str) -> bytes:
    """Reads a model's file, and refuses one whose content does not fit its name."""
    path = folder / name
    if not path.is_file() or _digest(content := path.read_bytes()) != path.stem:
        raise TaggerError(
            f"The model file {path} is missing or damaged. Restore an earlier model on the "
            "admin page, or train a new one."
        )
    return content
