"""Just enough Glance, Neutron and Cinder for Nova. The arguments are their three ports."""

import json
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlparse

IMAGE_PORT, NETWORK_PORT, VOLUME_PORT = map(int, sys.argv[1:])
IMAGE = {
    "name": "image",
    "status": "active",
    "visibility": "public",
    "size": 2**24,
    "min_ram": 0,
    "min_disk": 0,
    "disk_format": "raw",
    "container_format": "bare",
    "checksum": "0" * 32,
    "owner": "0" * 32,
    "tags": [],
    "created_at": "2025-01-01T00:00:00Z",
    "updated_at": "2025-01-01T00:00:00Z",
}
VOLUME = {
    "name": "root",
    "description": "",
    "status": "available",
    "size": 20,
    "bootable": "true",
    "multiattach": False,
    "attachments": [],
    "availability_zone": "nova",
    "volume_type": "t",
    "metadata": {},
    "created_at": "2025-01-01T00:00:00",
    "snapshot_id": None,
    "encrypted": False,
}


def versions(port, path, **more):
    links = [{"rel": "self", "href": f"http://127.0.0.1:{port}/{path}/"}]
    return {"versions": [{**more, "status": "CURRENT", "links": links}]}


def image(method, path):
    """Every id exists."""
    if not path:
        return versions(IMAGE_PORT, "v2", id="v2.9")
    if path[-2:] == ["schemas", "image"]:
        fields = {key: {} for key in ["id", *IMAGE]}
        return {"name": "image", "properties": fields, "additionalProperties": {"type": "string"}}
    return {**IMAGE, "id": path[-1]}


def network(method, path):
    """Every collection is empty."""
    return {path[-1].replace("-", "_"): []} if path else versions(NETWORK_PORT, "v2.0", id="v2.0")


def volume(method, path):
    """Every id is a free, bootable volume."""
    if len(path) < 2:
        return versions(VOLUME_PORT, "v3", id="v3.0", min_version="3.0", version="3.70")
    if path[-1] == "action" or method == "DELETE":
        return {}
    if path[-1] == "get_pools":
        return {"pools": []}
    if "volumes" in path:
        return {"volume": {**VOLUME, "id": path[-1]}}
    attachment = {"attach_mode": "rw", "connection_info": {"driver_volume_type": "fake"}}
    return {"attachment": {**attachment, "id": str(uuid.uuid4()) if method == "POST" else path[-1]}}


def serve(port, answer):
    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            self.rfile.read(int(self.headers.get("Content-Length") or 0))
            path = [part for part in urlparse(self.path).path.split("/") if part]
            body = json.dumps(answer(self.command, path)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-OpenStack-Request-ID", f"req-{uuid.uuid4()}")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_DELETE = reply

    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever).start()


serve(IMAGE_PORT, image)
serve(NETWORK_PORT, network)
serve(VOLUME_PORT, volume)
print("stubs ready", flush=True)
threading.Event().wait()
