"""The settings of one process, read once from the environment, and the fixed limits."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path, user_state_path

from tagger.errors import InputError

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DATABASE_FILE, LABEL_STUDIO_FILE = "tagger.db", "label-studio.json"
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
WORK = ("all", "tagging", "training")  # what a worker takes

MAX_FILE_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ZIP_MEMBERS = 200_000
MAX_ZIP_NESTING = 3
MAX_XML_DEPTH = 256  # libxml2's own
MAX_RECORDS = 1_000_000
MAX_PAGES = 10_000
MAX_READ_SECONDS = 120
MAX_READ_MEMORY = 2000 * 2**20
MAX_CONCEPTS = 500_000
MAX_DEPTH = 50


@dataclass(frozen=True)
class Settings:
    home: Path
    encoder: str = DEFAULT_ENCODER
    device: str | None = None
    hptd_layers: int | None = 2  # None trains every layer, and the text side too
    hosts: tuple[str, ...] = LOOPBACK_HOSTS
    watched: Path | None = None
    work: str = "all"
    tick_seconds: int = 15  # how often the worker looks whether something scheduled is due
    label_studio_url: str = ""
    label_studio_key: str = ""

    @property
    def models(self) -> Path:
        return self.home / "models"

    @property
    def checkpoints(self) -> Path:
        return self.home / "checkpoints"

    @property
    def database_file(self) -> Path:
        return self.home / DATABASE_FILE

    @property
    def label_studio_file(self) -> Path:
        return self.home / LABEL_STUDIO_FILE

    @property
    def address_file(self) -> Path:
        """Names the file with PostgreSQL's address. If it exists, the home may be shared."""
        return self.home / "postgresql.address"

    @property
    def local(self) -> Path:
        """Names this machine's own folder. SQLite's files and sockets fail in a shared one."""
        if not self.address_file.exists():
            return self.home
        name = hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]
        return user_state_path("tagger", appauthor=False) / name

    @property
    def cache(self) -> Path:
        return self.local / "cache"


def load_settings(home: Path | None = None) -> Settings:
    variable = os.environ.get
    layers = (variable("TAGGER_HPTD_LAYERS") or "2").lower()
    if layers != "all" and not (layers.isdecimal() and int(layers) > 0):
        raise InputError(f"TAGGER_HPTD_LAYERS is {layers!r}. Give a number from 1 up, or 'all'.")
    home = home or Path(variable("TAGGER_HOME") or user_data_path("tagger", appauthor=False))
    if (work := (variable("TAGGER_WORK") or "all").lower()) not in WORK:
        raise InputError(f"TAGGER_WORK is {work!r}. Give one of: {', '.join(WORK)}.")
    tick = variable("TAGGER_TICK_SECONDS") or str(Settings.tick_seconds)
    if not (tick.isdecimal() and 1 <= int(tick) <= 30):
        raise InputError(f"TAGGER_TICK_SECONDS is {tick!r}. Give a whole number from 1 to 30.")
    watched = variable("TAGGER_WATCH")
    return Settings(
        home=home.expanduser().resolve(),
        encoder=encoder_name(variable("TAGGER_ENCODER") or DEFAULT_ENCODER),
        device=variable("TAGGER_DEVICE") or None,
        hptd_layers=None if layers == "all" else int(layers),
        hosts=(*LOOPBACK_HOSTS, *variable("TAGGER_HOSTS", "").lower().replace(",", " ").split()),
        watched=Path(watched).expanduser().resolve() if watched else None,
        work=work,
        tick_seconds=int(tick),
        label_studio_url=variable("LABEL_STUDIO_URL", ""),
        label_studio_key=variable("LABEL_STUDIO_API_KEY", ""),
    )


def encoder_name(typed: str) -> str:
    """Makes a folder absolute, because a model remembers it and is loaded from anywhere."""
    folder = Path(typed).expanduser()
    return str(folder.resolve()) if folder.is_dir() else typed
