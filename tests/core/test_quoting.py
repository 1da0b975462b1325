from dataclasses import replace

from bot.core.command import Arg, ArgKind, Command
from bot.core.reply import Reply
from bot.quoting import excerpt
from tests.conftest import Member


def quote(turn, song, line):
    song = replace(song, text="\n".join(f"line number {n} of a song that goes on" for n in range(30)))
    return Reply(excerpt(turn, song, song.text.split("\n")[line]))


COMMANDS = {"quote": Command("quote", quote, (Arg("song", ArgKind.SONG), Arg("line", ArgKind.INTEGER)))}


def quoted(bot, lines, **where):
    song = f"#{bot.home.catalogue.ids('songs')[0]}"
    return [line for line in lines if Member(bot, **where).run("quote", song=song, line=line).title]


def test_a_channel_gets_a_third_of_a_song_even_across_a_restart(make_bot):
    shown = quoted(make_bot(commands=COMMANDS), range(30))
    assert shown == list(range(10))

    restarted = make_bot(commands=COMMANDS)
    assert quoted(restarted, reversed(range(30))) == shown[::-1]
    assert quoted(restarted, [29], channel="C2") == [29]
    assert len(quoted(restarted, range(30), private=True)) == 30
