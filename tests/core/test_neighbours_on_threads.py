import os
import subprocess
import sys


def test_no_queries_give_no_neighbours_on_several_threads():
    """In a process of its own, since the fault that this guards against is a signal."""
    script = (
        "import numpy as np; from outsift.core.features.neighbours import nearest;"
        "points = np.ones((100_000, 64), np.float32); print(nearest(points, points[:0], 41).indices.shape)"
    )
    env = os.environ | {"OMP_NUM_THREADS": "2"}
    assert subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True).stdout == "(0, 41)\n"
