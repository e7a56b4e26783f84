import gc
import signal
from importlib import metadata

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture
def upgrade(monkeypatch):
    """Makes a library seem to have a later version."""
    from icop_pymoo.running.run import versions

    def call(library):
        version = metadata.version
        monkeypatch.setattr(metadata, "version", lambda n: "9." * (n == library) + version(n))
        versions.cache_clear()

    yield call
    versions.cache_clear()


def pytest_configure():
    # Under nohup or in the background SIGINT is ignored, which child processes would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    import cloudpickle
    import helpers

    cloudpickle.register_pickle_by_value(helpers)  # Workers of other executors cannot import it.


def pytest_collection_finish():
    gc.freeze()  # The collector need not walk through all the libraries again and again.
