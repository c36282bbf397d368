"""What `setup` refuses before it starts. tests/app/web/test_browser.py takes it to the end."""

import os

import pytest
from typer.testing import CliRunner

from app.cli import setup
from app.cli.main import cli
from app.github.addresses import api_root, web_root
from app.settings import VARIABLES


@pytest.mark.parametrize(
    ("flags", "files", "message"),
    [
        (["--url", "http://localhost:8000"], {}, "serve --poll"),
        (["--url", "[::1]"], {}, "serve --poll"),
        (["--url", "ftp://bot.example"], {}, "--url should look like"),
        (["--url", "https://bot.example:port"], {}, "--url should look like"),
        (["--github", "https://me:secret@ghe.example"], {}, "--github should look like"),
        (["--org", "acme/repo"], {}, "--org takes"),
        ([], {".env": "AGENT_FIX_APP_ID=1"}, "already set up"),
        ([], {"agent-fix.private-key.pem": "mine"}, "already exists"),
    ],
)
def test_a_slip_is_named_and_nothing_is_overwritten(tmp_path, monkeypatch, flags, files, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(setup, "serve", lambda _: pytest.fail("It went on."))
    for name in set(VARIABLES) & set(os.environ):
        monkeypatch.delenv(name)
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    result = CliRunner().invoke(cli, ["setup", *flags])
    assert (result.exit_code, message in result.stderr) == (2, True), result.output
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    ("web", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://api.corp.example:8443", "https://api.corp.example:8443/api/v3"),
    ],
)
def test_each_kind_of_github_has_its_addresses(web, api):
    assert (api_root(web), api_root(api), web_root(api)) == (api, api, web)
