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


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_partition_is_held_by_itself():
    model, usual = trained()[2], accounts(600, seed=1).drop(columns="label")
    frame = pd.concat([usual, usual.assign(PAY_0=1.5 + usual.PAY_0 / 10, b=1.5 + usual.b / 10)], ignore_index=True)
    scored = dd.from_pandas(frame, npartitions=2).map_partitions(model.score).compute(scheduler="synchronous")
    assert (scored.decision[:600] == "auto").mean() > 0.9 and set(scored.decision[600:]) == {"review"}
    assert scored.reason[600:].str.startswith("on hold").any()
