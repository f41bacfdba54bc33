"""Hashed n-grams of UTF-8 texts, and linear support vector machines on them."""

import numpy as np

from surecut.kernels.jit import inline, kernel

HASH_BITS = 21  # the lowest says which kind an n-gram is
WORDS, CHARACTERS = 0, 1
LONGEST_RUN = 5  # characters
SPELLED_CHARACTERS = 1500  # further into a text only the words count, which is far cheaper
SPACE = 32
_PRIME, _ODD, _SEED = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15), np.uint64(0xCBF29CE484222325)


@inline
def _decode(content: np.ndarray, start: int, stop: int, points: np.ndarray) -> int:
    """The code points, with a single space before and after each word. Gives how many."""
    points[0], count, at = SPACE, 1, start
    while at < stop:
        point = np.int64(content[at])
        more = 0 if point < 0xC0 else 1 if point < 0xE0 else 2 if point < 0xF0 else 3
        if more:
            point &= 0x3F >> more
            for step in range(1, more + 1):
                point = point << 6 | content[min(at + step, stop - 1)] & 0x3F
        at += 1 + more
        if point == 0x2019:  # the curly apostrophe
            point = np.int64(39)
        if point > SPACE or points[count - 1] != SPACE:
            points[count] = max(point, SPACE)
            count += 1
    if points[count - 1] != SPACE:
        points[count] = SPACE
        count += 1
    return count


@inline
def _stands_alone(point: int) -> bool:
    """Punctuation, symbols and emoji are words by themselves, as is each character of a script without spaces."""
    if point < 0x80:
        return not (97 <= point <= 122 or 48 <= point <= 57 or point == 39)
    return 0x0E00 <= point < 0x10A0 or 0x1780 <= point < 0x1800 or 0x2000 <= point < 0xA000 or point >= 0x1F000


@inline
def _tally(digest: int, kind: int, slots: np.ndarray, ngrams: np.ndarray, counts: np.ndarray, end: int) -> int:
    """`slots` is an open hash table of places in `ngrams`. Gives their new end."""
    mixed = (np.uint64(digest) ^ np.uint64(digest) >> np.uint64(32)) * _ODD
    ngram = np.int64(mixed >> np.uint64(65 - HASH_BITS)) << 1 | kind
    slot = ngram >> 1 & len(slots) - 1
    while slots[slot] >= 0:
        if ngrams[slots[slot]] == ngram:
            counts[slots[slot]] += 1
            return end
        slot = slot + 1 & len(slots) - 1
    slots[slot], ngrams[end], counts[end] = end, ngram, 1
    return end + 1


@kernel
def count_ngrams(
    content: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
    room: np.ndarray,
    ngrams: np.ndarray,
    counts: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Words and pairs of words, and runs of 2 to 5 characters. Saved models depend on these very hashes.

    `points` holds the longest text and two spaces; `room` has four places for each n-gram that it may have.
    """
    end = 0
    for row in range(len(starts) - 1):
        length = _decode(content, starts[row], starts[row + 1], points)
        spelled, size = min(length, SPELLED_CHARACTERS), 2
        while size < 2 * (2 * length + (LONGEST_RUN - 1) * spelled):
            size *= 2
        slots = room[:size]
        for slot in range(size):
            slots[slot] = -1
        word, last = _SEED, _SEED
        for at in range(1, length - 1):
            if points[at] != SPACE:
                word = (word ^ np.uint64(points[at])) * _PRIME
                if _stands_alone(points[at]) or _stands_alone(points[at + 1]):
                    end = _tally(word, WORDS, slots, ngrams, counts, end)
                    end = _tally(last * _ODD + word, WORDS, slots, ngrams, counts, end)
                    word, last = _SEED, word
        for at in range(spelled - 1):
            run = (_SEED ^ np.uint64(points[at])) * _PRIME
            for later in range(at + 1, min(at + LONGEST_RUN, spelled)):
                run = (run ^ np.uint64(points[later])) * _PRIME
                end = _tally(run, CHARACTERS, slots, ngrams, counts, end)
                if points[later] == SPACE:
                    break
        ends[row + 1] = end


@kernel
def weigh_ngrams(
    ngrams: np.ndarray, counts: np.ndarray, ends: np.ndarray, columns: np.ndarray, rarity: np.ndarray
) -> None:
    """In place, from counts to tf-idf, and from n-grams to their `columns`. Each kind has half a row's squared length.

    An n-gram of column -1 is unknown. It has the last rarity, and counts in the length before it is dropped, so an
    unfamiliar text makes a short row.
    """
    start, kept = 0, 0
    for row in range(len(ends) - 1):
        of_words, of_characters = 1e-30, 1e-30
        for at in range(start, ends[row + 1]):
            damped = 1 + np.log(counts[at]) if counts[at] > 1 else 1.0
            counts[at] = damped * rarity[columns[ngrams[at]]]
            if ngrams[at] & 1 == WORDS:
                of_words += counts[at] ** 2
            else:
                of_characters += counts[at] ** 2
        of_words, of_characters = (2 * of_words) ** -0.5, (2 * of_characters) ** -0.5
        for at in range(start, ends[row + 1]):
            if columns[ngrams[at]] >= 0:
                counts[kept] = counts[at] * (of_words if ngrams[at] & 1 == WORDS else of_characters)
                ngrams[kept] = columns[ngrams[at]]
                kept += 1
        start, ends[row + 1] = ends[row + 1], kept


@kernel
def descend(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    softness: float,
    duals: np.ndarray,
    weights: np.ndarray,
    steps: np.ndarray,
    moved: np.ndarray,
) -> None:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al., 2008), for each class against the rest.

    All the classes share one pass over a row, and most need no step. `weights` is (columns, classes); `softness`
    is 1 / 2C; `steps` and `moved` are room for one number a class.
    """
    classes = weights.shape[1]
    for row in order:
        curvature = softness
        for label in range(classes):
            steps[label] = 0
        for at in range(starts[row], starts[row + 1]):
            value, own = values[at], weights[np.uint32(columns[at])]
            curvature += value * value
            for label in range(classes):
                steps[label] += value * own[label]
        count = 0
        for label in range(classes):
            side, old = 1.0 if label == labels[row] else -1.0, duals[row, label]
            new = max(0.0, old - (side * steps[label] - 1 + softness * old) / curvature)
            if new != old:
                duals[row, label], steps[count], moved[count] = new, side * (new - old), label
                count += 1
        for at in range(starts[row], starts[row + 1] if count else 0):
            value, own = values[at], weights[np.uint32(columns[at])]
            for place in range(count):
                own[np.uint32(moved[place])] += value * steps[place]
