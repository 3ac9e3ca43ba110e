"""An image registry on loopback that answers what the OCI distribution API says of manifests and configs."""

import base64
import hashlib
import json
import platform
import re
import secrets
from urllib.parse import parse_qs, urlsplit

from .server import Handler, Server

INDEX = "application/vnd.oci.image.index.v1+json"
MANIFEST = "application/vnd.oci.image.manifest.v1+json"
CONFIG = "application/vnd.oci.image.config.v1+json"
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]


class RegistryHandler(Handler):
    do_HEAD = Handler.serve


class Registry(Server):
    """Like Docker Hub it wants a token even for a public image. `login` is "USER:PASSWORD" for a private one.

    It holds no layers and takes no push.
    """

    def __init__(self, login=None):
        super().__init__()
        self.RequestHandlerClass = RegistryHandler
        self.login = login
        self.documents = {}
        self.scopes = {}
        self.configs = {}

    def add(self, name, **config):
        """Holds "REPOSITORY:TAG" with a config such as `Cmd=[...]`, and gives the image's whole name."""
        repository, tag = name.split(":")
        system = {"os": "linux", "architecture": ARCHITECTURE}
        details = system | {"config": config, "rootfs": {"type": "layers", "diff_ids": []}}
        blob = self.keep(repository, "blobs", CONFIG, details)
        manifest = {"schemaVersion": 2, "mediaType": MANIFEST, "config": blob, "layers": []}
        entry = self.keep(repository, "manifests", MANIFEST, manifest) | {"platform": system}
        index = {"schemaVersion": 2, "mediaType": INDEX, "manifests": [entry]}
        digest = self.keep(repository, "manifests", INDEX, index)["digest"]
        self.documents[repository, "manifests", tag] = self.documents[repository, "manifests", digest]
        self.configs[digest] = config
        return f"{self.host}/{name}"

    def config_of(self, reference):
        """The config of an image that a pod names by its digest."""
        return self.configs[reference.partition("@")[2]]

    def keep(self, repository, kind, media_type, document):
        data = json.dumps(document).encode()
        digest = "sha256:" + hashlib.sha256(data).hexdigest()
        self.documents[repository, kind, digest] = (media_type, digest, data)
        return {"mediaType": media_type, "digest": digest, "size": len(data)}

    def answer(self, request, handler):
        def send(status, data, headers):
            handler.begin(status, headers | {"Content-Length": len(data)})
            handler.wfile.write(b"" if request.method == "HEAD" else data)

        def refuse(status, code, headers=None):
            send(status, json.dumps({"errors": [{"code": code, "message": code}]}).encode(), headers or {})

        url = urlsplit(request.path)
        authorization = request.headers.get("Authorization", "")
        if url.path == "/token":
            if self.login and authorization != "Basic " + base64.b64encode(self.login.encode()).decode():
                return refuse(401, "UNAUTHORIZED")
            token = secrets.token_hex()
            self.scopes["Bearer " + token] = parse_qs(url.query).get("scope")
            return handler.send_json(200, {"token": token})
        asked = re.fullmatch(r"/v2/(.+)/(manifests|blobs)/([^/]+)", url.path)
        if not asked or request.method not in ("GET", "HEAD"):
            return refuse(405, "UNSUPPORTED")
        scope = f"repository:{asked[1]}:pull"
        if self.scopes.get(authorization) != [scope]:
            challenge = f'Bearer realm="{self.url}/token",service="registry",scope="{scope}"'
            return refuse(401, "UNAUTHORIZED", {"WWW-Authenticate": challenge})
        media_type, digest, data = self.documents.get(asked.groups(), (None, None, None))
        if data is None or (asked[2] == "manifests" and media_type not in request.headers.get("Accept", "")):
            return refuse(404, "MANIFEST_UNKNOWN" if asked[2] == "manifests" else "BLOB_UNKNOWN")
        return send(200, data, {"Content-Type": media_type, "Docker-Content-Digest": digest})
