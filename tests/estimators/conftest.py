import pytest


@pytest.fixture(scope="package")
def cluster():
    """Two worker processes on this machine, as the default Dask scheduler."""
    from distributed import Client, LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Even without a dashboard the scheduler serves HTTP, by default on a port that may be taken.
    settings["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, processes=True, **settings) as workers,
        Client(workers) as client,
    ):
        yield client
