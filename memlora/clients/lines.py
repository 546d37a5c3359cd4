"""Whole lines from a transcript that may be growing, compressed, torn or rewritten."""

import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import zstandard

from memlora.clients.records import Record, parse

MAX_LINE_BYTES = 64 << 20
_BUFFER_BYTES = 1 << 18
_WINDOW_BYTES = 4096


class Lines:
    """Reads on from an offset. In a compressed file, offsets count the bytes after expansion."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self._head = self._tail = b""

    @property
    def fingerprint(self) -> str:
        """A checksum of both ends of what has been read."""
        return f"{zlib.crc32(self._head):08x}{zlib.crc32(self._tail):08x}"

    def resume(self, offset: int, fingerprint: str) -> bool:
        """Move to `offset` if the file up to there is still the one that was read."""
        window = min(offset, _WINDOW_BYTES)
        try:
            with self._open(0) as start, self._open(offset - window) as end:
                self._head, self._tail = start.read(window), end.read(window)
        except zstandard.ZstdError:
            return False
        if self.fingerprint != fingerprint:
            self._head = self._tail = b""
            return False
        self.offset = offset
        return True

    def __iter__(self) -> Iterator[bytes | None]:
        """Yield each whole line, and None for one that is too long or cannot be expanded."""
        try:
            with self._open(self.offset) as stream:
                yield from self._read(stream)
        except zstandard.ZstdError:
            yield None

    def record_at(self, offset: int) -> Record:
        """Read an earlier line again, so that a cursor need not hold its text."""
        with self._open(offset) as stream:
            return parse(stream.readline(MAX_LINE_BYTES)) or {}

    def _read(self, stream: BinaryIO) -> Iterator[bytes | None]:
        while line := stream.readline(MAX_LINE_BYTES):
            if line.endswith(b"\n"):
                self._advance(line)
                yield line
            elif len(line) < MAX_LINE_BYTES:
                if parse(line) is not None:
                    self._advance(line)
                    yield line
                return
            elif self._pass_over(stream, line):
                yield None

    def _pass_over(self, stream: BinaryIO, piece: bytes) -> bool:
        """Skip the rest of a long line; stay before it while it is still being written."""
        before = self.offset, self._head, self._tail
        while piece:
            self._advance(piece)
            if piece.endswith(b"\n"):
                return True
            piece = stream.readline(_BUFFER_BYTES)
        self.offset, self._head, self._tail = before
        return False

    def _advance(self, data: bytes) -> None:
        if self.offset < _WINDOW_BYTES:
            self._head += data[: _WINDOW_BYTES - self.offset]
        self._tail = (self._tail + data[-_WINDOW_BYTES:])[-_WINDOW_BYTES:]
        self.offset += len(data)

    def _open(self, offset: int) -> BinaryIO:
        file = self.path.open("rb", buffering=_BUFFER_BYTES)
        if self.path.suffix != ".zst":
            file.seek(offset)
            return file
        expanded = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            expanded.seek(offset)
        except zstandard.ZstdError:
            file.close()
            raise
        return io.BufferedReader(expanded, _BUFFER_BYTES)
