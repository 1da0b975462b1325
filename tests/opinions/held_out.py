from pathlib import Path

from engines.opinions import Polarity

HELD_OUT = Path(__file__).with_name("one_liners_held_out.txt")
OTHER_STYLES = Path(__file__).with_name("one_liners_other_styles.txt")  # chat, critics and shoppers


def held_out(path=HELD_OUT):
    """Model-written one-line reviews that nothing was fitted or tuned on, as {lang: [(text, polarity)]}."""
    found = {}
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            rows = found[line.strip("[]")] = []
        else:
            rows.append((line[2:], Polarity.POSITIVE if line[0] == "+" else Polarity.NEGATIVE))
    return found
