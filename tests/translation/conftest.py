import itertools

import numpy as np
import pytest

from bot.library.library import Library
from bot.library.translation import ENGINE
from engines.translation.sentences import with_markers
from storage.home import Home


def sentences(rows):
    return with_markers(np.array([*itertools.chain(*rows)], np.int32), np.array([len(row) for row in rows]))


def random_rows(random, count, words, longest):
    return [random.integers(3, words, random.integers(1, longest + 1)).tolist() for _ in range(count)]


@pytest.fixture(scope="session")
def translator(trained_sample):
    home = Home(trained_sample("translation"))
    model = Library(home).load(ENGINE).model
    home.close()
    return model
