"""Package registries on the loopback address, with just enough of each protocol."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

OLD = "2024-01-02T00:00:00Z"
YESTERDAY = (datetime.now(UTC) - timedelta(days=1)).strftime("%Y-%m-%dT%H:%M:%SZ")


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        page = self.server.pages.get(unquote(self.path))
        body = json.dumps(page).encode() if isinstance(page, dict) else page or b""
        self.send_response(404 if page is None else 200)
        simple = self.path.startswith("/simple/")
        self.send_header("Content-Type", f"application/{'vnd.pypi.simple.v1+' if simple else ''}json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET
    do_CONNECT = do_GET

    def log_message(self, *_):
        pass


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.visits = []

    def wheel(self, name, version, *, files=(), needs=(), python="", time=OLD):
        module = name.replace("-", "_")
        about = f"{module}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\nLicense-Expression: MIT\n"
        content = {
            f"{module}.py": f"VERSION = {version!r}\n",
            f"{about}/METADATA": metadata + "".join(f"Requires-Dist: {need}\n" for need in needs),
            f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            **dict(files),
        }
        content[f"{about}/RECORD"] = "".join(f"{path},,\n" for path in (*content, f"{about}/RECORD"))
        self._python_file(name, f"{module}-{version}-py3-none-any.whl", _zipped(content), time)
        self.pages[f"/simple/{name}/"]["files"][-1]["requires-python"] = python

    def source_release(self, name, version, setup):
        folder = f"{name.replace('-', '_')}-{version}"
        self._python_file(name, f"{folder}.tar.gz", _tarball({f"{folder}/setup.py": setup}), OLD)

    def npm(self, name, version, *, files=(), time=OLD, **fields):
        about = {"name": name, "version": version, "license": "MIT", **fields}
        content = {
            "package.json": json.dumps(about),
            "index.js": f"module.exports = '{version}'",
            **dict(files),
        }
        archive = _tarball({f"package/{path}": text for path, text in content.items()})
        path = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        self.pages[path] = archive
        dist = {
            "tarball": self.url + path,
            "shasum": hashlib.sha1(archive).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(archive).digest()).decode(),
        }
        listing = self.pages.setdefault(f"/{name}", {"name": name, "versions": {}, "time": {}})
        listing["versions"][version] = about | {"dist": dist}
        listing["time"][version] = time
        listing["dist-tags"] = {"latest": version}

    def module(self, name, version, *, time=OLD):
        manifest = f"module {name}\n"
        source = f'package {name.rpartition("/")[2]}\nconst Version = "{version}"\n'
        content = {"go.mod": manifest, "a.go": source, "LICENSE": "Apache License"}
        self.pages[f"/{name}/@v/{version}.info"] = {"Version": version, "Time": time}
        self.pages[f"/{name}/@v/{version}.mod"] = manifest.encode()
        self.pages[f"/{name}/@v/{version}.zip"] = _zipped(
            {f"{name}@{version}/{p}": t for p, t in content.items()}
        )
        self.pages[f"/{name}/@v/list"] = self.pages.get(f"/{name}/@v/list", b"") + f"{version}\n".encode()

    def crate(self, name, version, *, files=(), time=OLD):
        content = {
            "Cargo.toml": f'[package]\nname = "{name}"\nversion = "{version}"\nlicense = "MIT"\n',
            "src/lib.rs": f'pub const VERSION: &str = "{version}";',
            **dict(files),
        }
        archive = _tarball({f"{name}-{version}/{path}": text for path, text in content.items()})
        checksum = hashlib.sha256(archive).hexdigest()
        entry = {
            "name": name,
            "vers": version,
            "deps": [],
            "features": {},
            "cksum": checksum,
            "pubtime": time,
        }
        index = f"/{name[:2]}/{name[2:4]}/{name}"
        self.pages["/config.json"] = {"dl": f"{self.url}/dl"}
        self.pages[index] = self.pages.get(index, b"") + json.dumps(entry).encode() + b"\n"
        self.pages[f"/dl/{name}/{version}/download"] = archive

    def conda(self, name, version, files, folder=""):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        index |= {"noarch": "generic", "subdir": "noarch"}
        paths = [{"_path": path, "path_type": "hardlink"} for path in files]
        about = {"info/index.json": index, "info/paths.json": {"paths": paths, "paths_version": 1}}
        archive = _tarball({path: json.dumps(content) for path, content in about.items()} | files, "bz2")
        filename = f"{name}-{version}-0.tar.bz2"
        self.pages[f"{folder}/noarch/{filename}"] = archive
        listing = self.pages.setdefault(f"{folder}/noarch/repodata.json", {"packages": {}})
        listing["packages"][filename] = index | {"sha256": hashlib.sha256(archive).hexdigest()}

    def _python_file(self, name, filename, content, time):
        self.pages[f"/{filename}"] = content
        listing = self.pages.setdefault(
            f"/simple/{name}/", {"meta": {"api-version": "1.1"}, "name": name, "files": []}
        )
        hashes = {"sha256": hashlib.sha256(content).hexdigest()}
        listing["files"].append(
            {"filename": filename, "url": f"{self.url}/{filename}", "hashes": hashes, "upload-time": time}
        )


@contextmanager
def serving():
    with Registry() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def _zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return content.getvalue()


def _tarball(files, compression="gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as tar:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(text.encode())
            member.mode = 0o755
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()
