"""Closed lists of words: those that carry no topic, and those that suffixes cannot classify."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


PRONOUNS = {
    "en": _words("""
        i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it
        its itself we us our ours ourselves they them their theirs themselves thou thee thy thine thyself ye
        who whom whose someone somebody something anyone anybody anything everyone everybody everything
        nobody nothing none aught naught
    """),
    "de": _words("""
        ich mich mir mein meine meinen meinem meiner du dich dir dein deine er ihn ihm seine seinen seinem
        seiner sie ihr ihre ihren ihrem ihrer ihnen es wir uns unser unsere euch euer sich man wer wen wem
        jemand niemand etwas nichts
    """),
}

FUNCTION_WORDS = {
    "en": _words("""
        a an the this that these those some any each every all both either neither no not nor and or but if
        because as so than though although while whilst when where why how what which whether unless until
        till since of in on at to from by with without within for about above below under over into onto
        upon through across along among amongst amid amidst around between beyond behind before after
        against toward towards beside besides beneath near off out up down during despite per via unto am is
        are was were be been being have has had having do does did doing done will would shall should can
        cannot could may might must ought hath hast doth dost didst hadst shalt wilt wert canst couldst
        wouldst shouldst tis twas there here then thus hence thence whence also too very such more most less
        least much many few other another own same only just even yet still ever never again oh o ah lo la
        yes yeah yea nay ere oft wherein whereon therein therefore however mr mrs ms dr st etc s t d th ll
        ve re
    """),
    "de": _words("""
        der die das den dem des ein eine einen einem einer eines kein keine keinen keinem keiner nicht und
        oder aber denn doch sondern dass daß weil wenn als wie ob obwohl während bis seit von vom zu zum zur
        in im ins an am auf aus bei beim mit nach vor über unter durch für gegen ohne um zwischen bin bist
        ist sind seid war waren wäre sein gewesen habe hast hat haben habt hatte hatten hätte werde wird
        werden wurde wurden würde kann können konnte könnte muss muß müssen soll sollte will wollen darf
        dieser diese dieses diesen diesem jeder jede jedes alle alles allen auch noch nur schon so sehr mehr
        da dann hier dort ja nein mal was wo warum also nun eben dabei dazu damit davon
    """),
}

ENGLISH_VERBS = _words("""
    add allow appear arise arrive ask become begin behold believe belong bid bring build burn buy carry
    catch choose climb come consider continue cry dare decide depart die draw drink dwell eat enjoy enter
    explain fade feel fill find flee fly follow forget forgive gather get give go grow hang happen hear hide
    hold hurry keep kill kneel know laugh lay lead learn leave lend let lie lift listen live look lose make
    marry meet melt move pass pay pray pull push put raise reach read receive recommend remain remember
    reply return ride rise run save say see seek seem sell send set shake shine show shut sing sink sit
    speak spend spread stand start stay steal stop strike suppose swim take talk teach tell think throw try
    turn understand use wait wake walk wander want wash wear weep win write
""")

ENGLISH_ADJECTIVES = _words("""
    able afraid alive alone ancient angry bad bare big bitter black blind blue bold brave bright broad brown
    busy calm cheap clean clear clever cold cool cruel dark dead dear deep different dim dirty divine dry
    dull early easy empty eternal excellent faint fair false far fast fat fierce fine free fresh friendly
    full funny gay gentle glad golden good grand gray great green grey happy hard heavy high holy hot huge
    hungry kind large last late lazy little lone lonely long loud lovely low mad meek merry mighty mild
    narrow new next nice noble old open pale perfect poor pretty proud pure quick quiet rare ready real red
    rich right rough sad safe sharp short sick silent silly simple slow small soft sorry strange strong
    stupid sure sweet swift tall tender thick thin tiny tired true ugly vain vast warm weak weary wet white
    whole wide wild wise wrong yellow young
""")

STOP_WORDS = _words("""
    為る 有る 居る 成る 言う 無い 良い 来る 行く 見る 出来る 仕舞う 遣る 呉れる 貰う 下さる 置く 御座る 致す
    事 物 者 様 為 所 訳 筈 時 方 中 内 上 侭 儘 程 位 積り 奴 其れ 此れ そう 一つ
    get go let make say thing one two now like well quite soon perhaps always anon away left
""")
