"""Nothing leaks: campaigns that differ only in a secret give a player the same bytes, until the story tells it."""

import pytest
from msgspec import structs
from trust.browsing import web
from trust.chance import seeds
from trust.twins import ON_CAMPAIGNS, Leak, Twin, Twins

from boline import REFEREE
from boline.game.spells import rules as spells
from boline.game.things import view as things
from boline.systems.libellus import casting
from boline.systems.libellus.works.progress import LibellusWork
from boline.web.server import guards
from boline.web.server.requests import RequestContext
from boline.world.books import Book
from boline.world.characters import Character
from boline.world.things import Item
from boline.world.world import World


def by_its_outcome(step):
    """A study is learnt, a work ends, or the referee has chosen to show lengths."""
    cut_short = step.tells("failed", "interrupted") and any("opying" in event.text for event in step.events[0])
    return step.story("learnt", "eludes", "finished", "failed") or step.tells("length") or cut_short


def by_the_referee(step):
    """The referee brings it on stage: names it along with something known, or makes it known."""
    if step.move.viewer != REFEREE:
        return False
    return step.names(step.secrets) and (step.names(step.others) or step.gives("everyone", "role", "open", "kind"))


def with_a_stranger(step):
    """Or a newcomer takes the name where it is free."""
    return by_the_referee(step) or (step.names(step.secrets) and step.tells("joined"))


def read_or_copied(step):
    by_referee = step.move.viewer == REFEREE
    return (step.move.name == "transcribe" and step.tells("began")) or (by_referee and step.names({"Codex"}))


CODEX = "book add Codex --owner Greta --spells Levitate,Haste"
PAGE_PROBES = """
    study Greta Levitate --from Codex --as Greta
    study Greta Haste --from Codex --teacher Crispin --as Greta
    study Greta --all --from Codex --as Greta
    order study Greta --all --from Codex --as Greta
    research Greta Levitate --from Codex --supplies 60 --as Greta
    research Greta Levitate --from Codex --supplies 900 --roll time=1 --as Greta
    transcribe Greta Levitate --from Codex --as Greta
    transcribe Greta --all --from Codex --scholar --as Greta
    advise research Greta Levitate --from Codex --as Greta
    give Codex --to Vesna --as Greta
    book show Codex --as Greta
"""
WORK_PROBES = """
    show Greta --as Greta
    interrupt Greta --as Greta
    interrupt Greta --scholar --as Greta
    resume Greta --supplies 100 --as Greta
    abandon Greta --as Greta
    dismiss Greta scholar --as Greta
"""
SEASON = """transcribe Greta Levitate Haste --from Codex --scholar --roll time={}
    research Greta Identify --supplies 900 --roll time={}
    order study Greta Levitate --from "Greta's spellbook"
    order ritual Greta Levitate --as Greta
    order ritual Greta Sleep --as Greta
    orders withdraw Greta 3 --reason Enough"""
TRANSLATING = """book add Codex --owner Greta --language Enochian --spells {}
    transcribe Greta --all --from Codex --scholar --translate --roll time={}
    book buy Greta Daybook
    order transcribe Greta 1 --from Codex --into Daybook --scholar"""
ORDER_PROBES = """
    orders Greta --by 20d --as Greta
    orders --as Jost
    orders --as Greta
    orders acknowledge Greta --as Greta
    order make potion Greta Levitate --times 2 --as Greta
    order research Greta Levitate --from Codex --reserve 100 --as Greta
    order study Greta Haste --from Codex --teacher Mordecai --as Greta
    orders move Greta 2 --as Greta
    orders withdraw Greta 1 --as Greta
    memorise Anselm Bless --as Anselm
"""
FAILURE = "ritual Crispin Web --supplies 300\n abandon Crispin"
STRANGERS = """
    character add Mordecai --class magic-user --magic candle --level 9 --role hidden --purse 9000 --spells Sleep
    character add Morwen --class magic-user --magic maleficar --role hidden --spells Sleep
    hire Mordecai scholar
    research Mordecai Web --supplies 900
    learn Morwen Fly --weeks 1
    prepare Mordecai Sleep --fleeting --roll save=20
"""

ASLEEP = "character set Greta --prepared Sleep\n cast Greta Sleep --on guards"
LURKER = (
    "character add Mordecai --class magic-user --level 9 --role hidden --spells Light,Shield --prepared Light,Shield"
)
EFFECT_PROBES = """
    effects --all --as Greta
    show Jost --as Jost
    memorise Anselm Bless --as Anselm
    prepare Crispin Sleep --as Crispin
"""
SECRET_AGENT = "character add Morwen --class magic-user --role hidden --spells Sleep"
SCHEMER = """character add Marthe --class cleric --level 7 --purse 900 --spells "Bestow Curse"
    item add Dagger"""

TWINS = {
    "a faulty page": Twin(
        f"{CODEX} --copies 1 --roll fault=5,5", CODEX, by_its_outcome, ("Codex", "Levitate"), PAGE_PROBES
    ),
    "a passed save on a faulty page": Twin(
        f"""{CODEX} --faulty Levitate
        study Greta Levitate --from Codex --roll save=20
        research Greta Levitate --from Codex --supplies 60 --roll time=4""",
        f"""{CODEX}
        study Greta Levitate --from Codex --roll save=1
        research Greta Levitate --from Codex --supplies 60 --roll time=4""",
        by_its_outcome,
        ("Codex", "Levitate"),
        PAGE_PROBES + WORK_PROBES,
    ),
    "a curse": Twin(
        f"""{CODEX}
        curse place Codex --charges 4
        curse place Ward --trigger named --victim Jost
        curse place Wax --trigger poppet --victim Greta
        {FAILURE} --roll curse=1""",
        f"{CODEX}\n{FAILURE} --roll curse=99",
        lambda step: step.move.name == "curse reveal",
        ("Codex", "Levitate", "Ward"),
        PAGE_PROBES + "use Jost Ward --as Jost\n curse send Anselm Wax --as Anselm",
    ),
    "4 days or 14": Twin(
        """transcribe Greta Knock Fly --from Picatrix --scholar --roll time=1,1
        research Greta Identify --supplies 900 --roll time=2,2,2""",
        """transcribe Greta Knock Fly --from Picatrix --scholar --roll time=6,6
        research Greta Identify --supplies 900 --roll time=6,5,5""",
        by_its_outcome,
        ("Greta",),
        WORK_PROBES,
    ),
    "orders that rest on secrets": Twin(
        f"{CODEX} --faulty Levitate\n{SEASON.format('1,1', '2,2,2')}\n{STRANGERS}\n order hire Mordecai scholar",
        f"{CODEX}\n{SEASON.format('6,6', '6,5,5')}",
        lambda step: by_its_outcome(step) or with_a_stranger(step),
        ("Codex", "Levitate", "Greta"),
        ORDER_PROBES,
    ),
    "a forecast of unread pages": Twin(
        TRANSLATING.format("Light,Fly", "6,6"),
        TRANSLATING.format("Knock,Web", "5,4"),
        lambda step: by_its_outcome(step) or step.tells("shown", "order-started") or read_or_copied(step),
        ("Codex", "Greta"),
        ORDER_PROBES,
    ),
    "a rolled duration": Twin(
        f"{ASLEEP} --roll duration=2",
        f"{ASLEEP} --roll duration=4",
        lambda step: step.story("effect-ended"),
        ("Greta", "Sleep"),
        EFFECT_PROBES + "effect end Sleep --as Greta",
    ),
    "a paused rolled duration": Twin(
        f"{ASLEEP} --roll duration=2\n effect set --on Greta --pause",
        f"{ASLEEP} --roll duration=4\n effect set --on Greta --pause",
        lambda step: step.story("effect-ended"),
        ("Greta", "Sleep"),
        EFFECT_PROBES,
    ),
    "a hidden caster's spells, and the referee's timers": Twin(
        f"""{LURKER}
        cast Mordecai Light --on Jost,Greta
        cast Mordecai Shield
        effect add Patrol --for 2t
        effect add Poison --on Greta --for 1d6h --secret
        effect add Wanderers --every 1t --for 1y --table insanity
        effect set --on Greta --pause
        hurt Mordecai,Jost,Greta 1d2 --roll points=1""",
        f"{LURKER}\n hurt Jost,Greta 1d2 --roll points=1",
        lambda step: with_a_stranger(step) or (step.move.name.startswith("effect") and step.move.viewer == REFEREE),
        ("Mordecai", "Greta"),
        EFFECT_PROBES
        + """effect end Light --as Greta
        effect end Poiso --as Greta
        cast Vesna Light --on Mordecai,Mordeca --as Vesna""",
        unknown=("Mordecai",),
    ),
    "a hidden character": Twin(
        STRANGERS,
        f"""{STRANGERS}
        remove book Mordecai's spellbook
        remove book Morwen's spellbook
        remove character Mordecai
        remove character Morwen""",
        with_a_stranger,
        ("Mordecai", "Morwen"),
        """show Mordecai --as Greta
        show Mordeca --as Greta
        pay Greta 1 --to Mordecai --as Greta
        study Greta Fly --from Picatrix --as Greta
        study Greta Fly --from Picatrix --teacher Mordecai --as Greta
        prepare Crispin Sleep --fellows Mordecai --as Crispin
        make curse Anselm "Bestow Curse" --on Doll --trigger poppet --victim mordecai --supplies 900 --as Anselm""",
    ),
    "a stranger's sheet": Twin(
        "character add Marthe --class magic-user --level 9 --role npc --purse 900 --library 900 --spells Fly",
        "character add Marthe --class fighter --role npc",
        with_a_stranger,
        ("Marthe",),
        """show Marthe --as Greta
        pay Greta 1 --to Marthe --as Greta
        give Picatrix --to Marthe --as Greta
        study Greta Fly --from Picatrix --teacher Marthe --as Greta
        prepare Crispin Sleep --fellows Marthe --as Crispin
        prepare Crispin Sleep --apprentice Marthe --roll save=1 --as Crispin
        advise prepare Crispin Sleep --fellows Marthe --as Crispin""",
        unknown=("Marthe",),
    ),
    "things that no one holds": Twin(
        """book add Necronomicon --spells Fly,Web --copies 2
        item add Draught --form potion --spell Fly
        item add Phial --form potion --spell Fly --force""",
        "",
        by_the_referee,
        ("Necronomicon", "Draught"),
        """book show Necronomicon --as Greta
        book show Necronomico --as Greta
        study Greta Fly --from Necronomicon --as Greta
        use Greta Draught --as Greta
        use Greta Phial#2 --as Greta
        give Phial#1 --to Jost --as Greta
        make potion Greta Sleep --name Draught --supplies 900 --as Greta
        make curse Anselm "Bestow Curse" --on Necronomicon --trigger thief --supplies 900 --as Anselm""",
    ),
    "a secret spell": Twin(
        """spell add "Worm, Pale" --level 1 --description Unspeakable.
        spell add Gloam --level 1 --list cleric""",
        "",
        by_the_referee,
        ("Gloam", "Worm, Pale"),
        """spell show Gloam --as Greta
        spell show Gloa --as Greta
        spell show Pale Worm --as Greta
        memorise Greta Worm Pale --as Greta
        memorise Anselm Gloam --as Anselm
        research Greta Gloam --supplies 900 --as Greta
        learn Vesna Gloam --as Vesna
        spell propose Greta Gloam --level 1 --as Greta""",
    ),
    "an unidentified item": Twin(
        """item add Amulet --form charm --spell Fly --charges 5 --level 9 --unidentified --owner Jost
        item add Rod --form device --spell Web --charges 5 --unidentified --owner Greta""",
        """item add Amulet --form charm --spell Sleep --charges 0 --unidentified --owner Jost
        item add Rod --form device --spell Light --charges 0 --unidentified --owner Greta""",
        lambda step: step.names({"Amulet", "Rod"}) and (step.tells("used") or step.gives("identify", "kind")),
        ("Amulet", "Rod"),
        """use Jost Amulet --roll save=1 --as Jost
        use Jost Amulet --on Greta --as Jost
        use Greta Rod --as Greta
        research Greta Fly --from Rod --supplies 900 --as Greta
        make talisman Greta Web --name Rod --supplies 900 --as Greta""",
    ),
    "a locked book": Twin(
        "book add Codex --owner Greta --spells Levitate,Haste --lock cipher",
        "book add Codex --owner Greta --spells Light --lock cipher",
        lambda step: step.names({"Codex"}) and (step.move.force or step.tells("opened") or step.gives("lock", "kind")),
        ("Codex", "Levitate"),
        PAGE_PROBES + "transcribe Greta Knock --from Picatrix --into Codex --as Greta",
    ),
    "a book in a strange tongue": Twin(
        """spell add Gloam --level 4
        book add Codex --owner Greta --language Enochian --spells Levitate,Sleep,Gloam""",
        """spell add Gloam --level 4
        book add Codex --owner Greta --language Enochian --spells Gloam,Web,Light""",
        # A copy's fee goes by its level, and a translation names it.
        lambda step: step.tells("shown", "finished", "failed") or read_or_copied(step),
        ("Codex", "Levitate"),
        PAGE_PROBES
        + """study Greta Levitate --from Codex --aid-hours 9 --as Greta
        transcribe Greta 1 --from Codex --as Greta
        transcribe Greta 2 --from Codex --scholar --translate --as Greta
        spell show Gloam --as Greta""",
    ),
    "the deeds of one who is now a player's": Twin(
        f"""{SECRET_AGENT}
        memorise Morwen Sleep
        cast Morwen Sleep
        hurt Morwen 1
        heal Morwen 1
        character set Morwen --role player""",
        f"""{SECRET_AGENT}
        character set Morwen --role player""",
        lambda step: step.names({"Morwen"}) or step.gives("same") or step.move.name == "morning",
        ("Greta",),
        "log --all --as Greta\n recap --days 99 --as Greta",
        unknown=("Morwen",),
    ),
    "a theft, a curse and a whisper": Twin(
        f"""{SCHEMER}
        give Dagger --to Jost --stolen
        give Dagger --to Marthe
        note "You are the traitor." --to Marthe
        reveal Dagger --to Marthe
        make curse Marthe "Bestow Curse" --on Doll --trigger poppet --victim Greta --supplies 900""",
        SCHEMER,
        lambda step: step.names({"Marthe", "Dagger", "Doll"}) or step.move.name in ("wait", "rest"),
        ("Greta",),
        "log --all --as Greta\n recap --days 99 --as Greta",
        unknown=("Marthe", "Jost"),
    ),
    "the referee's notes and inbox": Twin(
        """note "Jost is the traitor."
        character set Greta --note "Marked by the bell."
        book set Picatrix --note "A forgery."
        item set Ward --note "It listens."
        curse place Picatrix --victim Vesna
        handle Vesna Picatrix
        table roll insanity""",
        "",
        lambda step: step.move.name == "curse reveal" or by_the_referee(step),
        ("Picatrix", "Ward"),
        "inbox --as Greta\n answer 1 --as Greta\n log --skip 1 --last 3 --as Greta",
    ),
}


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(guards, "BURST", 10_000)


def twins(new_game, secret, seed=1, doors=(web,)):
    return Twins(TWINS[secret], [new_game(), new_game()], f"{secret} {seed}", doors)


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("secret", TWINS)
def test_twins_look_the_same_to_every_player(new_game, secret, seed):
    pair = twins(new_game, secret, seed)
    assert pair.pair[0].store.everything() != pair.pair[1].store.everything()
    pair.play()
    assert len(pair.played) > 30
    assert {cls.command() for cls in ON_CAMPAIGNS if cls.players} <= set(pair.compared)


def leak_in_a_view(monkeypatch):
    honest = things._page_view
    monkeypatch.setattr(
        things,
        "_page_view",
        lambda world, page, reader: structs.replace(honest(world, page, reader), unproven=page.faulty),
    )


def leak_in_odds(monkeypatch):
    monkeypatch.setattr(Book, "forget_secrets", lambda book: None)


def leak_in_progress(monkeypatch):
    honest = LibellusWork.view
    monkeypatch.setattr(
        LibellusWork, "view", lambda work, world: structs.replace(honest(work, world), days=work.length)
    )


def leak_in_a_suggestion(monkeypatch):
    monkeypatch.setattr(spells, "seen_spells", spells.catalogue)


def leak_in_a_counter(monkeypatch):
    monkeypatch.setattr(RequestContext, "version", lambda visit: str(visit.campaign.store.last_id()))


def leak_in_the_partys_story(monkeypatch):
    monkeypatch.setattr(Item, "covert", False)


def leak_in_a_change_of_role(monkeypatch):
    honest = World.tell

    def as_if_always_a_players(world, to, *told, **facts):
        to = [to] if isinstance(to, Character) else to
        honest(world, [structs.replace(each, npc=False, hidden=False) for each in to], *told, **facts)

    monkeypatch.setattr(World, "tell", as_if_always_a_players)


def leak_in_a_strange_book(monkeypatch):
    monkeypatch.setattr(things, "can_read_page", lambda reader, page: True)


def leak_in_a_guess(monkeypatch):
    monkeypatch.setattr(casting, "can_read_page", lambda reader, page: True)


def leak_in_a_season(monkeypatch):
    monkeypatch.setattr(LibellusWork, "forget_secrets", lambda work: None)


@pytest.mark.parametrize(
    ("secret", "plant"),
    [
        ("orders that rest on secrets", leak_in_a_season),
        ("a forecast of unread pages", leak_in_a_guess),
        ("a faulty page", leak_in_a_view),
        ("a faulty page", leak_in_odds),
        ("4 days or 14", leak_in_progress),
        ("a secret spell", leak_in_a_suggestion),
        ("things that no one holds", leak_in_a_counter),
        ("a theft, a curse and a whisper", leak_in_the_partys_story),
        ("the deeds of one who is now a player's", leak_in_a_change_of_role),
        ("a book in a strange tongue", leak_in_a_strange_book),
    ],
)
def test_a_planted_leak_is_found(new_game, monkeypatch, secret, plant):
    plant(monkeypatch)
    with pytest.raises(Leak):
        # The others must be found even without the web app, which takes most of the time.
        twins(new_game, secret, doors=[web] if plant is leak_in_a_counter else []).play()
