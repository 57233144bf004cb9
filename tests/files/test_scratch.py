import subprocess
import sys

import numpy as np
import pytest

from brownclust.files.scratch import ScratchFile

SPILL = """
import resource, numpy as np
from brownclust import BrownclustError
from brownclust.corpus.runs import Run, RunSum
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    RunSum(0).add(Run(np.arange(300, dtype=np.uint64), np.ones(300, np.int64)))
except BrownclustError as error:
    print(error)
"""


def test_arrays_of_any_shape_come_back():
    arrays = [np.arange(6).reshape(2, 3), np.empty((0, 2)), np.ones(3, np.uint8)]
    with ScratchFile() as file:
        assert [file.write(array) for array in arrays] == [array.nbytes for array in arrays]
        file.seek(0)
        assert file.read() == b"".join(array.tobytes() for array in arrays)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_temporary_folder_that_fills_while_spilling_is_one_message():
    done = subprocess.run([sys.executable, "-c", SPILL], capture_output=True, text=True)
    assert done.stderr == ""
    assert "TMPDIR" in done.stdout
