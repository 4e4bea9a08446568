"""Messages between the checker and a worker: pickles, with large arrays sent straight from their memory."""

import io
import pickle
import struct
from typing import IO, Any

import numpy as np

_SIZE = struct.Struct("<Q")
_LARGE = 1 << 16


def _reduce(array: np.ndarray) -> Any:
    if array.dtype.kind not in "biufc":
        return array.__reduce__()
    order: Any = "F" if array.flags.fnc else "C"
    large = array.nbytes > _LARGE
    data = pickle.PickleBuffer(array.ravel(order).data) if large else bytearray(array.tobytes(order))
    return _rebuild, (data, array.dtype.str, array.shape, order)


def _rebuild(data: Any, dtype: str, shape: tuple[int, ...], order: Any) -> np.ndarray:
    # Pickle wraps the buffer in a read-only view if the original was read-only. The copy need not be.
    return np.ndarray(shape, dtype, getattr(data, "obj", data), order=order)


class _Pickler(pickle.Pickler):
    dispatch_table = {np.ndarray: _reduce}  # noqa: RUF012


def send(stream: IO[bytes], message: Any) -> None:
    """Write one message."""
    body = io.BytesIO()
    buffers: list[pickle.PickleBuffer] = []
    _Pickler(body, 5, buffer_callback=buffers.append).dump(message)
    stream.write(_SIZE.pack(len(buffers) + 1))
    for part in (body.getbuffer(), *(buffer.raw() for buffer in buffers)):
        stream.write(_SIZE.pack(part.nbytes))
        stream.write(part)
    stream.flush()


def receive(stream: io.BufferedIOBase) -> Any:
    """Read one message, or raise `EOFError`."""

    def read(size: int) -> bytearray:
        data = bytearray(size)
        if stream.readinto(data) < size:
            raise EOFError
        return data

    def size() -> int:
        return _SIZE.unpack(read(_SIZE.size))[0]

    body, *buffers = [read(size()) for _ in range(size())]
    return pickle.loads(body, buffers=buffers)
