"""A real S3 server on loopback, which can be killed and started again."""

import os
import shutil
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest
import s3fs

from helpers import wait_until

USER, PASSWORD = "testuser", "not-a-real-password"


class S3Server:
    def __init__(self, folder):
        self.program = shutil.which("minio") or pytest.skip("minio is not installed")
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.address, self.console = (f"127.0.0.1:{each.getsockname()[1]}" for each in (one, other))
        self.process = None

    def environment(self):
        """For a client. With these it looks nowhere else for credentials."""
        return {
            "AWS_ACCESS_KEY_ID": USER,
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_ENDPOINT_URL": f"http://{self.address}",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def client(self):
        endpoint = f"http://{self.address}"
        return s3fs.S3FileSystem(key=USER, secret=PASSWORD, endpoint_url=endpoint, skip_instance_cache=True)

    def start(self):
        if self.process and self.process.poll() is None:
            return
        (self.folder / "data/bucket").mkdir(parents=True, exist_ok=True)
        own = {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
        places = ["--address", self.address, "--console-address", self.console, "--certs-dir", self.folder / "certs"]
        command = [self.program, "server", "--quiet", *places, self.folder / "data"]
        self.process = subprocess.Popen(
            command, env=os.environ | own, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_until(self._is_ready)

    def _is_ready(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"http://{self.address}/minio/health/cluster"):
            return True
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()
