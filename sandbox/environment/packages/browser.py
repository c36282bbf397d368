"""A Chromium for Playwright. conda-forge has none, so it is Playwright's own download, or the system's."""

import re
import shlex

from sandbox.backends.interface import ENV
from sandbox.environment.setup import Setup, advice

_BROWSERS = f"{ENV}/browsers"
_VARIABLES = {"PLAYWRIGHT_BROWSERS_PATH": _BROWSERS, "PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS": "1"}
# In a workspace, Playwright may be installed for one package alone.
_FIND_PLAYWRIGHT = (
    "command -v playwright || "
    f"find . {ENV}/node -path '*/node_modules/playwright-core/cli.js' ! -path '*/.stand-ins/*' 2>/dev/null | "
    "sed 's/^/node /;q'"
)
# Debian's /usr/bin/chromium is a script that needs files in /etc, which a sandbox does not have.
FIND_CHROMIUM = (
    "for path in /usr/lib*/chromium*/chromium{,-browser} /opt/google/chrome/chrome; do "
    'test -x "$path" && echo "$path" && break; done'
)
_PROGRAMS = (
    "chrome-linux/chrome",
    "chrome-linux64/chrome",
    "chrome-linux/headless_shell",
    "chrome-headless-shell-linux64/chrome-headless-shell",
)
"""Where one release of Playwright or another looks, inside a browser's folder."""


def provide_browser(setup: Setup) -> dict[str, str]:
    """Call it once the project is installed. Returns the variables that its tests need."""
    playwright = setup.attempt(_FIND_PLAYWRIGHT).output.strip()
    if not playwright:
        return {}
    install = f"env PLAYWRIGHT_BROWSERS_PATH={_BROWSERS} {playwright} install chromium"
    setup.progress("Installing a browser for Playwright")
    downloaded = setup.attempt(install)
    if downloaded.ok:
        return _VARIABLES
    chromium = setup.attempt(FIND_CHROMIUM).output.strip()
    folders = re.findall(rf"{_BROWSERS}/chromium[\w-]+", setup.attempt(f"{install} --dry-run").output)
    if not (chromium and folders):
        raise setup.failure(
            "Playwright could not download its browser, and the sandbox has no Chromium of its own. "
            "Install `chromium` on the host. " + advice('image = "..."  # on Docker: one with chromium'),
            downloaded,
        )
    for link in (f"{folder}/{program}" for folder in folders for program in _PROGRAMS):
        command = f"mkdir -p $(dirname {link}) && ln -sf {shlex.quote(chromium)} {link}"
        setup.run(command, "The system's Chromium could not be lent to Playwright.")
    return _VARIABLES
