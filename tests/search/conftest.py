import pytest

from bot.core.settings import DEFAULT_ENCODER
from bot.library.encoder import load_encoder
from engines.search import Document, fit

STORIES = {
    "The Wolf at the Door": "Three wolves howled outside the hut. The little pigs were afraid and hid.",
    "Night Train": "The train rattled past the sleeping stations. A traveller watched the rails shine.",
    "Grandmother's Soup": "Grandmother cut carrots and onions. We ate hot soup and bread in her kitchen.",
    "The Lighthouse": "Waves broke on the rocks. The keeper lit the lamp, and the ships sailed safely home.",
    "After You Left": "You said goodbye and closed the door. I try to forget our kisses, but I still weep.",
    "The Dump": "Lorries dump rubbish behind the town. Gulls pick at the tins and the broken chairs.",
    "Crocodile Tooth": "A crocodile had a sore tooth. A small bird hopped into his mouth and pulled it out.",
    "First Snow": "Snow fell on the roofs and fields. The children pulled their sledges up the white hill.",
    "Full Moon": "The werewolf ran through the village, and the farmers barred their gates.",
    "Market Day": "Mother sold eggs and beans at the market, and bought me a red hat with the money.",
}
KANA_STORIES = {
    "もりの ともだち": "くまが もりで はちみつを たべました。\nさるも きに のぼりました。",
    "でんしゃ": "でんしゃが えきに つきました。\nみんな のりました。",
    "夜の櫻": "山櫻が散つてゐる\nわたしは戀を思ふ",
    "あめのひ": "あめが ふります。\nかさを さして あるきます。",
    "おばけの よる": "おばけが でました。\nこどもは ふとんに かくれました。",
}


def documents(stories):
    return [Document(number, title, text) for number, (title, text) in enumerate(stories.items(), 1)]


@pytest.fixture(scope="session")
def encoder():
    return load_encoder(DEFAULT_ENCODER)


@pytest.fixture(scope="session")
def encode(encoder):
    """Each list of texts is encoded once a run."""
    known = {}

    def remembering(texts):
        if tuple(texts) not in known:
            known[tuple(texts)] = encoder.encode(texts)
        return known[tuple(texts)].copy()

    return remembering


@pytest.fixture(scope="session")
def english(encode):
    return fit(documents(STORIES), "en", encode)


@pytest.fixture(scope="session")
def japanese(encode):
    return fit(documents(KANA_STORIES), "ja", encode)
