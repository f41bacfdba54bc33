"""The real encoder."""

import numpy as np

from surecut.encoders.record import STANDARD

MESSAGES = ["My card has not arrived", "I am still waiting for my card", "What is the weather in Oslo?"]


def test_messages_that_mean_the_same_lie_close(real_encoder):
    late, waiting, weather = real_encoder.encode(MESSAGES)
    assert real_encoder.record == STANDARD
    assert late @ waiting > 0.6 and late @ weather < 0.2


def test_a_vector_does_not_depend_on_the_other_rows(real_encoder):
    texts = [*MESSAGES, "", " ", "word " * 200_000, "😀", "مرحبا بالعالم", "\ud800", "\0", MESSAGES[0]]
    together = real_encoder.encode(texts)
    assert together.dtype == np.float32
    assert np.array_equal(together, [real_encoder.encode([text])[0] for text in texts])
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
