"""uvicorn's HTTP, with two things that it lacks."""

import re
from urllib.parse import quote_from_bytes

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_HEAD_BYTES = 2**17
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


class Protocol(HttpToolsProtocol):
    """It limits a request's address and headers, and takes an address in raw UTF-8.

    That is how `LOAD CSV` sends an id such as "zoë", which Cypher has no means to encode.
    """

    _is_in_request = _is_in_head = False
    _head_bytes = 0

    def data_received(self, data: bytes | memoryview) -> None:
        data = bytes(data)
        if not self._is_in_request and not data.isascii():
            line, end, rest = data.partition(b"\r\n")
            data = _NOT_ASCII.sub(lambda run: quote_from_bytes(run[0]).encode(), line) + end + rest
        super().data_received(data)
        self._head_bytes = self._head_bytes + len(data) if self._is_in_head else 0
        if self._head_bytes > _MOST_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The address and the headers are too long.")

    def on_message_begin(self) -> None:
        self._is_in_request = self._is_in_head = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._is_in_head = False
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._is_in_request = False
        super().on_message_complete()
