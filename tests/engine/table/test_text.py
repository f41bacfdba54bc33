import numpy as np
import pandas as pd
import pytest

from tests.engine.messages import ARABIC, CHINESE, tickets
from tests.engine.table.frames import COUNT, days, people, typed_out


def made_up(count=COUNT, seed=0):
    letters = np.random.default_rng(seed).choice(list("abdegiklmnoprstu"), (count, 6))
    return np.array(["".join(row).title() for row in letters], object)


FIRST, LAST = made_up(), made_up(seed=1)
NUMBERS = np.random.default_rng(0).integers(1, 999, COUNT).astype(str).astype(object)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer name", FIRST + " " + LAST),
        ("handled by", FIRST + " van " + LAST),
        ("who", LAST + ", Mrs. " + FIRST),
        ("from", FIRST + " " + LAST + " <" + FIRST + "@example.com>"),
        ("contact", FIRST + "@example.com"),
        ("where", NUMBERS + " " + LAST + " Road, " + FIRST),
        ("wo", LAST + "straße " + NUMBERS),
        ("billing address", LAST + " " + FIRST + " " + NUMBERS),
        ("product code", LAST + "-" + NUMBERS),
        ("ticket", "PC " + NUMBERS + NUMBERS[::-1]),
    ],
)
def test_who_and_where_are_not_features(name, values):
    table = typed_out(people(**{name: values}))
    assert table.features().names == ("spend", "region")
    assert table.with_role(name, "feature").features().texts


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("remark", tickets(COUNT).message),
        ("subject", tickets(COUNT).message),
        ("reference", tickets(COUNT).message + " thanks"),
        ("内容", tickets(COUNT, language=CHINESE, space="").message),
        ("نص", tickets(COUNT, language=ARABIC).message),
        ("product name", FIRST + " " + LAST),
        ("merchant", FIRST + "*" + NUMBERS),
    ],
)
def test_words_are_features_beside_other_columns(name, values):
    features = typed_out(people(opened=days("2024-01-01", 300), **{name: values})).features()
    assert [features.names[place] for place in features.texts] == [name]


def test_a_category_of_many_phrases_is_text_that_recurs():
    titles = np.resize(FIRST[:110] + " officer", COUNT)
    table = typed_out(people(job=titles))
    (messages,) = table.features().texts.values()
    assert messages.is_category
    assert not table.with_type("job", "category").features().texts
    applied = table.schema().apply(people(3, job=[titles[0].upper(), "new officer", ""]))
    np.testing.assert_equal(applied.features.matrix[:, 2], [table.features().matrix[0, 2], -1, np.nan])
    assert not applied.faults
    assert FIRST[0].lower() not in str(table.schema().state()).lower()


def test_repeated_and_templated_messages_are_related_in_any_order():
    frame = tickets(300).assign(amount=np.random.default_rng(0).random(300))
    letter = "Dear {}, we have looked into what you told us on the {}th and cannot find the payment that you mention."
    frame.loc[:9, "message"] = [letter.format(name, day) for day, name in enumerate(FIRST[:10])]
    frame.loc[10:12, "message"] = ["Where is order 12 now?", "where is order 7 now", "Where is order 12 now?"]
    frame.loc[13:14, "message"] = "thank you"
    for order in np.arange(300), np.random.default_rng(0).permutation(300):
        groups = pd.Series(typed_out(frame.iloc[order]).groups(), order).sort_index()
        assert groups.map(groups.value_counts()).tolist() == [10] * 10 + [3] * 3 + [1] * 287


@pytest.mark.parametrize("rows", [3, 100])
def test_a_file_of_nothing_but_messages_is_one_column(rows):
    messages = ["where is my card", "I was charged twice for order 12", "Hello, is it safe?", "top up did not work"]
    frame = pd.DataFrame({"Message text": np.resize(messages, rows)})
    assert typed_out(frame).text(range(rows), ["Message text"]) == frame.to_numpy().tolist()
