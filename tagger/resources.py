"""Locates bundled files, in an installed wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"
MIGRATIONS = ROOT / "migrations"
STREAMLIT_CONFIG = ROOT / ".streamlit" / "config.toml"


def asset_text(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
