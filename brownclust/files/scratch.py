"""Working data that is too large for memory."""

import io
import os
import tempfile
from typing import Any

from brownclust.errors import BrownclustError


def _no_room(error: OSError) -> BrownclustError:
    folder = f" {tempfile.tempdir}" if tempfile.tempdir else ""  # Unset if no folder at all can be written
    return BrownclustError(
        f"the temporary folder{folder}: cannot be written ({error.strerror}); "
        "free space, or name another folder in TMPDIR"
    )


class ScratchFile(io.FileIO):
    """A nameless temporary file, which vanishes however the process ends.

    It has no buffer, so a full disk is met in `write`, and never later when the file is closed.
    """

    def __init__(self) -> None:
        try:
            with tempfile.TemporaryFile(buffering=0) as file:
                super().__init__(os.dup(file.fileno()), "r+")
        except OSError as error:
            raise _no_room(error) from None

    def write(self, data: Any) -> int:
        """Write all of `data`, which is bytes or a contiguous array."""
        view = memoryview(data)
        rest = view.cast("B") if view.nbytes else memoryview(b"")
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            raise _no_room(error) from None
        return view.nbytes

    def __del__(self) -> None:
        self.close()
