"""Run a GGUF file in a child process, where llama.cpp's crashes and logs harm nobody."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from promptvet.errors import ModelError
from promptvet.models.redaction import excerpt


class LlamaServer:
    """A running server: `url` speaks Chat Completions to whoever has `key`."""

    def __init__(self, path: Path, slots: int, context: int, threads: int) -> None:
        self.key = secrets.token_urlsafe(32)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  (closed by `stop`)
        pipe = subprocess.PIPE
        command = [sys.executable, "-P", "-m", __name__]
        # In a session of its own, so that Ctrl-C reaches the parent alone.
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._log, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        # Not on the command line, which other users can read.
        sizes = {"slots": slots, "context": context, "threads": threads}
        settings = {"path": str(path), "key": self.key, **sizes}
        try:
            self._process.stdin.write(f"{json.dumps(settings)}\n".encode())
            self._process.stdin.flush()
            addresses = (line for line in self._process.stdout if line.startswith(b"http://"))
            self.url = next(addresses, b"").decode().strip()
            if not self.url:
                raise ModelError(f"cannot load {path}: {self.last_words()}")
        except BaseException:
            self.stop()
            raise

    def last_words(self) -> str:
        """Why the server died, as far as its log says."""
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines()
        first_error = [line.partition(" E ")[2] for line in lines if " E " in line][:1]
        return excerpt("".join(first_error or lines[-1:]), self.key) or "is memory short?"

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._log.close()


def _serve() -> None:
    """Read the settings, print the address, and end when the parent does, however it ends."""
    # By default OpenMP's threads spin for so long that a busy machine runs a hundred times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    settings = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.model_alias = {"local"}
    # Other users of this machine can reach the port, but not use it without the key.
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [settings["key"]]
    params.ui = params.endpoint_slots = False
    params.n_parallel = settings["slots"]
    params.n_ctx = settings["context"]
    # The slots share one context, so a long prompt can have all of it.
    params.kv_unified = True
    # An idle slot keeps its prompt for the next call that starts in the same way.
    params.cache_idle_slots = False
    params.cache_ram_mib = 0
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    # On a processor, flash attention about halves the pace of a reply to a long prompt.
    if not any("GPU" in device["type"].name for device in xllamacpp.get_device_info()):
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.warmup = False
    params.verbosity = 1
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    _serve()
