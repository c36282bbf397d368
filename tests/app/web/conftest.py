import re
from contextlib import closing

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from app.settings import Settings
from app.store.database import Database
from app.web.site import add_pages
from tests.browser import chromium
from tests.conftest import need

TOKEN = "correct horse <battery> staple"


def site(database, wake=lambda: None, token=TOKEN):
    app = Starlette()
    add_pages(app, Settings.model_validate({"AGENT_FIX_DASHBOARD_TOKEN": token}), database, wake)
    return app


def signed_in(app):
    client = TestClient(app)
    page = client.post("/dashboard/sign-in", data={"token": TOKEN})
    client.csrf = re.search('name="csrf" value="(.*?)"', page.text)[1]
    return client


@pytest.fixture
def sqlite(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield database


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with chromium() as browser:
        yield browser
