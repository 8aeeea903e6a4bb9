"""An S3 object store for tests and benchmarks: SeaweedFS, whose `weed` must be on PATH."""

import json
import os
from pathlib import Path

from pyarrow.fs import S3FileSystem  # type: ignore[import-untyped, unused-ignore]

from tools.services import HOST, Sandbox, is_listening

REGION = "us-east-1"
PARTS = ("master", "volume", "filer", "s3")


class ObjectStore:
    bucket = "clearday"

    def __init__(self) -> None:
        # The AWS SDK reads this from the environment alone. Without it, a client may ask the cloud's metadata service.
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        self.access_key, self.secret_key = os.urandom(10).hex(), os.urandom(20).hex()
        self.environment = {
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self._sandbox = Sandbox()
        self.folder = self._sandbox.folder
        with self._sandbox.closed_on_failure():
            self._ports = {
                f"{part}.{port}": self._sandbox.free_port() for part in PARTS for port in ("port", "port.grpc")
            }
            self.endpoint = f"{HOST}:{self._ports['s3.port']}"
            keys = {"accessKey": self.access_key, "secretKey": self.secret_key}
            identity = {"name": "clearday", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
            (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
            self.start()

    def start(self) -> None:
        options = self._ports | {
            "ip": HOST,
            "ip.bind": HOST,
            "dir": self.folder,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.config": self.folder / "s3.json",
            "s3.localSocket": self.folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
        self.process = self._sandbox.spawn(command)
        # The master holds writes back for its first 15 seconds, except for the very first write to a new store.
        self._sandbox.wait_until(lambda: self._is_ready() and self._is_ready(), self.process)

    def stop(self) -> None:
        """As a crash would."""
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self._sandbox.close()
        # No option moves these into the folder.
        for part in PARTS:
            Path(f"/tmp/seaweedfs-{part}-grpc-{self._ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)

    def uri(self, prefix: str) -> str:
        return f"s3://{self.bucket}/{prefix}?endpoint_override={self.endpoint}&scheme=http&region={REGION}"

    def filesystem(self) -> S3FileSystem:
        """Its paths begin with the bucket."""
        return S3FileSystem(
            access_key=self.access_key,
            secret_key=self.secret_key,
            endpoint_override=self.endpoint,
            scheme="http",
            region=REGION,
            allow_bucket_creation=True,
        )

    def _is_ready(self) -> bool:
        """The port opens before there is a volume to write to."""
        if not is_listening(self._ports["s3.port"]):
            return False
        files, path, content = self.filesystem(), f"{self.bucket}/.ready", os.urandom(4096)
        try:
            files.create_dir(self.bucket)
            with files.open_output_stream(path) as stream:
                stream.write(content)
            with files.open_input_stream(path) as stream:
                read: bytes = stream.read()
            files.delete_file(path)
        except OSError:
            return False
        return read == content
