#!/bin/sh
# Installs the system packages that the demo and the tests need, or prints the one command that does.
set -eu
python=${1:-python3}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "agent-fix needs Python 3.11 or later. To name one: make PYTHON=python3.11" >&2
    exit 1
fi

missing=""
command -v git >/dev/null || missing="$missing git"
command -v bwrap >/dev/null || missing="$missing bubblewrap"
[ -s /etc/ssl/certs/ca-certificates.crt ] || [ ! -f /etc/debian_version ] || missing="$missing ca-certificates"
# A bubblewrap sandbox starts the system's own Python, whichever one runs agent-fix.
[ -x /usr/bin/python3 ] || [ -x /usr/local/bin/python3 ] || missing="$missing python3"
"$python" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
[ -n "$missing" ] || exit 0

install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends$missing"
if ! command -v apt-get >/dev/null; then
    echo "Install these with your package manager, then try again:$missing" >&2
    exit 1
elif [ "$(id -u)" = 0 ]; then
    echo "Installing$missing" >&2
    sh -c "$install" >/dev/null
elif sudo -n true 2>/dev/null; then
    echo "Installing$missing with sudo" >&2
    sudo -n sh -c "$install" >/dev/null
else
    printf 'Run this once, then try again:\n\n    sudo apt-get update && sudo apt-get install --yes%s\n\n' "$missing" >&2
    exit 1
fi
