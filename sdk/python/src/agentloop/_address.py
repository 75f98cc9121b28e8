"""Where a server is and how to prove oneself to it: from arguments, or else the variables that the CLI reads."""

import codecs
import ipaddress
import os
import re
from pathlib import Path

_ADDRESS = re.compile(r"(?:(https?)://)?(\[[0-9a-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?/?", re.ASCII | re.IGNORECASE)


class Address:
    def __init__(self, server: str | None, ca: str | os.PathLike[str] | None) -> None:
        server = server or os.environ.get("AGENTLOOP_SERVER") or "127.0.0.1:7420"
        ca = ca or os.environ.get("AGENTLOOP_CA")
        parts = _ADDRESS.fullmatch(server.strip().lower())
        scheme, host, port = parts.groups("") if parts else ("", "", "")
        port = port or {"http": "80", "https": "443"}.get(scheme, "0")
        if not 0 < int(port) < 1 << 16:
            raise ValueError(f"the server {server!r} is no address; give HOST:PORT, as in 127.0.0.1:7420")
        self.target = f"{host}:{port}"
        self.loopback = _is_loopback(host)
        self.secure = scheme == "https" or (not scheme and (bool(ca) or not self.loopback))
        self.authority = Path(ca).read_bytes() if ca and self.secure else None
        if self.authority is not None and b"-----BEGIN CERTIFICATE-----" not in self.authority:
            raise ValueError(f"{ca} holds no certificate; give the server's authority as a PEM file")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class Token:
    def __init__(self, token: str | os.PathLike[str] | None) -> None:
        token = token or os.environ.get("AGENTLOOP_TOKEN")
        if not token and (file := os.environ.get("AGENTLOOP_TOKEN_FILE")):
            token = Path(file)
        self._source = token or ""
        self._last = self._read()

    def current(self) -> str:
        """Reads a file again, since a mounted secret may be rotated. While it is being replaced, the old one serves."""
        try:
            self._last = self._read()
        except (OSError, ValueError):
            return self._last
        return self._last

    def _read(self) -> str:
        if isinstance(self._source, str):
            origin, token = "the token", self._source.strip()
        else:
            origin, content = os.fspath(self._source), Path(self._source).read_bytes()
            # PowerShell's `>` writes UTF-16.
            wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            token = content.decode("utf-16" if wide else "utf-8-sig", "replace").strip()
        if self._source and not re.fullmatch(r"[!-~]+", token):
            raise ValueError(f"{origin} is not one word; give only what `agentloop token` printed")
        return token
