import os

from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Under this layer, two threads in one parallel kernel abort the process. OpenMP would hide that.
os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")

# The same examples on every run, and no deadline, as the first call of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
