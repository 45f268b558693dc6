"""Starts a real Label Studio. Run as a module, it builds the database that each start copies."""

import shutil
import sysconfig

from tests.support.samples import PASSWORD
from tests.support.servers import (
    LABEL_STUDIO_KEY,
    LABEL_STUDIO_USER,
    ROOT,
    environment,
    free_port,
    running,
)

INSTALLED = ROOT / ".venv-label-studio"
FIRST_START = INSTALLED / "first-start"


def serving_label_studio(folder):
    if FIRST_START.exists():
        shutil.copytree(FIRST_START, folder, dirs_exist_ok=True)
    base = {"base": INSTALLED}
    program = shutil.which("label-studio", path=sysconfig.get_path("scripts", "venv", base))
    assert program, "Label Studio is not installed. 'make test' installs it."
    port = free_port()
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "-p", str(port)]
    command += ["--username", LABEL_STUDIO_USER, "--password", PASSWORD]
    command += ["--user-token", LABEL_STUDIO_KEY, "--enable-legacy-api-token"]
    variables = environment(
        COLLECT_ANALYTICS="false",
        SENTRY_DSN="",
        FRONTEND_SENTRY_DSN="",
        LATEST_VERSION_CHECK="false",
        LABEL_STUDIO_BASE_DATA_DIR=str(folder),
    )
    return running(command, port, folder / "log", variables, folder)


if __name__ == "__main__":
    (unfinished := INSTALLED / "starting").mkdir(exist_ok=True)
    with serving_label_studio(unfinished):
        pass
    unfinished.rename(FIRST_START)
