from functools import partial

import polars as pl
import pytest

from infixdb import load_on_cluster


@pytest.fixture(scope="package")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=3,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def write(tmp_path):
    """Write each frame, or dict of columns, as a Parquet file, and return their paths."""

    def write(*frames, name="part-{}.parquet"):
        paths = [tmp_path / "source" / name.format(number) for number in range(len(frames))]
        for frame, path in zip(frames, paths, strict=True):
            pl.DataFrame(frame).write_parquet(path, mkdir=True)
        return paths

    return write


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "it's [a] kind=folder"


@pytest.fixture
def spread(client, folder):
    return partial(load_on_cluster, client=client, folder=folder, partitions=2)
