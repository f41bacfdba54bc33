import pandas as pd
import pytest

from tests.engine.model.tables import accounts, trained

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


def test_a_cluster_of_processes_gives_the_same_rows():
    model, frame = trained()[2], accounts(600, seed=1)
    frame.loc[[5, 400], "region"] = "west"
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(processes=True, **options) as cluster, distributed.Client(cluster):
        scored = dd.from_pandas(frame, npartitions=4).map_partitions(model.score).compute()
    pd.testing.assert_frame_equal(scored, model.score(frame), check_exact=True, check_dtype=False)
