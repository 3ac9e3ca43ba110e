"""The server's side of RFC 6455, without any I/O."""

import base64
import hashlib

CONTINUATION, BINARY, CLOSE, PING, PONG = 0, 2, 8, 9, 10


def accept_key(key):
    digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
    return base64.b64encode(digest).decode()


def frame(opcode, data=b""):
    size = len(data)
    length = (bytes([size]) if size < 126 else
              b"\x7e" + size.to_bytes(2, "big") if size < 2**16 else b"\x7f" + size.to_bytes(8, "big"))
    return bytes([0x80 | opcode]) + length + data


class Reader:
    def __init__(self):
        self.buffer = bytearray()
        self.fragments = b""

    def messages(self, received):
        """Gives the opcode and the data of each message that is now whole."""
        buffer = self.buffer
        buffer += received
        while len(buffer) >= 2:
            if buffer[0] & 0x70 or not buffer[1] & 0x80:
                raise ConnectionError("a client's frame must be masked, and have no reserved bit")
            is_last, opcode, size = buffer[0] & 0x80, buffer[0] & 0x0f, buffer[1] & 0x7f
            start = 6 + {126: 2, 127: 8}.get(size, 0)
            size = int.from_bytes(buffer[2:start - 4], "big") if start > 6 else size
            if len(buffer) < start + size:
                return
            mask = (buffer[start - 4:start] * (size // 4 + 1))[:size]
            data = int.from_bytes(buffer[start:start + size], "big") ^ int.from_bytes(mask, "big")
            data = data.to_bytes(size, "big")
            del buffer[:start + size]
            if opcode >= CLOSE:
                yield opcode, data
            elif is_last:
                data, self.fragments = self.fragments + data, b""
                yield BINARY, data
            else:
                self.fragments += data
