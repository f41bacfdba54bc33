"""Tables whose families are known."""

import numpy as np
import pandas as pd


def people(count, seed=0):
    """Unrelated rows, in columns that depend on each other and tie often, as real ones do."""
    random = np.random.default_rng(seed)
    wealth, is_active = random.normal(size=count), random.random(count) < 0.7
    width = random.gamma(9, 3, count).round(1)
    frame = pd.DataFrame(
        {
            "age": random.normal(45, 12, count).round(),
            "region": random.choice(list("NESW"), count, p=[0.5, 0.3, 0.1, 0.1]),
            "job": [f"job {chr(97 + number)}" for number in random.integers(14, size=count)],
            "income": np.exp(10 + wealth / 2 + random.normal(0, 0.3, count)).round(),
            "width": width,
            "area": (width**2).round(2),
            "score": random.normal(size=count).round(3),
            "rate": random.beta(2, 5, count).round(3),
        }
    )
    for month in range(3):
        frame[f"bill_{month}"] = is_active * np.exp(6 + wealth + random.normal(0, 0.4, count)).round()
    return frame.assign(outcome=np.where(wealth + random.normal(size=count) > 0, "paid", "late"))


def repeated(frame, sizes):
    """The rows, each this many times, and which was which."""
    truth = np.repeat(np.arange(len(frame)), sizes)
    return frame.iloc[truth].reset_index(drop=True), truth


def with_noise_columns(frame, count, random):
    noise = pd.DataFrame(random.gamma(2, 20, (len(frame), count)).round(2)).add_prefix("spent_")
    return pd.concat([noise, frame], axis=1)


def joined(frame, random):
    return with_noise_columns(frame, 1, random)


def visiting(frame, random):
    return with_noise_columns(frame, frame.shape[1], random)


def jittered(frame, random):
    numbers = frame.select_dtypes("number")
    return frame.assign(**(numbers + random.normal(0, 0.01, numbers.shape) * numbers.std().to_numpy()))


def edited(frame, random):
    """One cell of each row takes another row's value."""
    places, frame = random.integers(frame.shape[1] - 1, size=len(frame)), frame.copy()
    for place, name in enumerate(frame.columns[:-1]):
        frame[name] = np.where(places == place, random.permutation(frame[name].to_numpy()), frame[name])
    return frame


def renumbered(frame, random):
    return frame.assign(id=random.permutation(len(frame)))


def pairs(families):
    sizes = np.unique(families, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def recall_and_precision(found, truth):
    """Of the pairs of related rows."""
    both = pairs(found.astype(np.int64) * len(truth) + truth)
    return both / pairs(truth), both / pairs(found)


def partition(families, names=None):
    names = np.arange(len(families)) if names is None else np.asarray(names)
    return {frozenset(names[rows].tolist()) for rows in pd.Series(families).groupby(families).indices.values()}
