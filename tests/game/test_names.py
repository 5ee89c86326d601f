"""Names as people type them, and changing a spell's."""

import pytest

from boline import verbs
from boline.errors import Refusal


@pytest.fixture
def party(game):
    game(
        "character add Éloïse de Vry --class magic-user --level 7 --purse 9000 --spells Sleep,Magic,Missile,Light",
        "character add Old Tomáš --class magic-user --level 3 --magic candle --spells Web",
        "character add Old Noé --class cleric --level 3",
        "book add Liber Ignis --owner eloise --spells Knock,Web",
    )
    return game


def test_one_word_of_a_name_is_enough(party):
    assert "Éloïse de Vry casts Sleep, at level 7." in party("cast vry Sleep --force").text.splitlines()
    assert party.result("book show ignis")["title"] == "Liber Ignis"
    assert party.result("show tomas --as tomas")["name"] == "Old Tomáš"
    assert party.result("show elo")["name"] == "Éloïse de Vry"
    assert "Did you mean" in party.refused("show eloize de vry")
    assert "Put quotes round Éloïse de Vry" in party.refused("cast eloise de vry Sleep")
    assert "Put quotes round Éloïse de Vry" in party.refused("memorise eloise de vry Sleep")


def test_a_word_that_fits_two_is_refused_unless_it_is_a_whole_name_or_in_hand(party):
    assert "could be Old Tomáš or Old Noé" in party.refused("hurt old 1")
    party("character add Old --class fighter", "book add Liber Aquae --spells Knock")
    assert party.result("show old")["name"] == "Old"
    assert "could be" in party.refused("book show liber")
    assert "from Liber Ignis" in party("study eloise Knock --from liber").text


def test_part_of_a_name_tells_a_player_of_nothing_hidden(party):
    party("character add Young Tomáš --class fighter --role hidden", "book add Liber Aquae")
    assert party.result("show tomas --as tomas")["name"] == "Old Tomáš"
    assert party.refused("show young --as eloise") == 'No character is called "young".'
    assert party.result("book show liber --as eloise")["title"] == "Liber Ignis"


def test_the_referees_yes_means_whom_the_player_meant(party):
    party("character add Vry --class fighter --role hidden", "prepare tomas Web --fellows vry --as tomas")
    assert "fellow +2" in party("answer 1 yes").text


def test_removing_wants_the_whole_name(party):
    assert "Did you mean Liber Ignis?" in party.refused("remove book liber")
    assert party("remove book liber ignis").text == "Liber Ignis is gone."


def test_spells_need_no_quotes(party):
    party("memorise eloise Magic Missile Sleep Light", "memorise noe Cure Light Wounds Protection from Evil")
    assert party.sheet("eloise")["prepared"] == ["Magic Missile", "Sleep", "Light"]
    assert party.sheet("noe")["prepared"] == ["Cure Light Wounds", "Protection from Evil"]
    assert '"Magic Misile". Did you mean Magic Missile?' in party.refused("book add X --spells Magic,Misile,Sleep")


def test_two_spells_stay_two_though_together_they_name_a_third(party):
    party("spell add Sleep Light --level 1", "memorise eloise Sleep Light")
    assert party.sheet("eloise")["prepared"] == ["Sleep", "Light"]


def test_commands_and_times_as_people_say_them(party):
    assert party.result("level up noe")["level"] == 4
    assert party.result("wait until dawn")["date"] == "1632-03-02"
    assert party.result("wait dawn")["date"] == "1632-03-03"
    assert party.result("wait until 9 march 1632")["date"] == "1632-03-09"


def test_study_finds_the_only_book_and_never_a_locked_one(party):
    party("book add Codex --owner eloise --spells Knock,Fly --lock cipher")
    assert "No book" in party.refused("study eloise Fly --as eloise")
    assert "from Liber Ignis" in party("study eloise Knock").text
    party("book open Codex")
    party("book add Daybook --owner eloise --spells Fly")
    assert "say which with --from" in party.refused("study eloise Fly")


def test_study_passes_over_a_page_that_has_been_tried(party):
    party("book add Codex --owner eloise --spells Knock", "study eloise Knock --from Codex --roll save=1")
    assert "from Liber Ignis" in party("study eloise Knock --roll save=1").text
    assert "has already been tried" in party.refused("study eloise Knock")


@pytest.mark.parametrize(("craft", "name"), [("potion", "Potion of Sleep"), ("talisman", "Talisman of Sleep")])
def test_an_unnamed_item_is_called_after_its_spell(party, craft, name):
    party(f"make {craft} eloise Sleep --supplies 2000", "wait 30d")
    assert party.sheet("eloise")["items"] == [name]


def test_a_renamed_spell_leaves_no_trace_of_its_old_name(party):
    party(
        "spell add Mothlight --level 1",
        "set libellus.curse-spells any",
        "character set eloise --spells Mothlight",
        "character set tomas --spells Mothlight --purse 900",
        "character add Vesna --class magic-user --magic maleficar --spells Sleep",
        "character add Ada --class magic-user --purse 900 --spells Sleep",
        "book add Codex --owner Ada --spells Mothlight",
        "spell set Mothlight --leave Vesna",
        "learn Vesna Mothlight",
        "wait 4w --roll own=1,1,1 --roll opposing=6,6,6 --roll zone=6",
        "memorise eloise Mothlight",
        "prepare tomas Mothlight --roll save=20",
        "prepare tomas Mothlight --roll save=2",
        "item add Ward --form charm --spell Mothlight",
        "curse place Ward --trigger thief --spell Mothlight",
        "make curse eloise Mothlight --on Tablet --trigger threshold --supplies 3000",
        "transcribe Ada Mothlight --from Codex",
    )
    before = str(party.state()).count("Mothlight")
    party("rename spell mothlight --to Candleghost")
    # A question in the inbox keeps its words, as the journal does.
    questions = party("inbox").text.count("Mothlight")
    assert str(party.state()).count("Mothlight") == questions
    assert str(party.state()).count("Candleghost") == before - questions
    assert party.result("cast eloise Candleghost")["outcome"] == "cast"
    assert "Candleghost" in party("log --last 2 --as eloise").text
    assert "Candleghost" not in party("log --all --as noe").text
    party("undo 2")
    assert str(party.state()).count("Mothlight") == before


def test_a_spell_cannot_take_anothers_name_and_the_rulebooks_keep_theirs(party):
    party("spell add Mothlight --level 1", "spell set Web --no-ritual")
    assert "already a spell called Light, Continual" in party.refused('rename spell Mothlight --to "Continual Light"')
    assert "already a spell called Magic Missile" in party.refused('rename spell Mothlight --to "Missile, Magic"')
    assert "built in" in party.refused("rename spell Sleep --to Doze")
    assert "built in" in party.refused("rename spell Web --to Net")


@pytest.mark.parametrize(("one", "other"), [("ハル", "バル"), ("Иван", "Йван"), ("कमल", "कुमल"), ("Ειρηνη", "Ειρήνη")])
def test_a_mark_on_any_but_a_latin_letter_makes_another_name(game, one, other):
    game(f"character add {one} --class fighter")
    assert "No character" in game.refused(f"earn {other} 100")
    game(f"character add {other} --class fighter", f"earn {other} 100")
    assert (game.sheet(one)["purse"], game.sheet(other)["purse"]) == (0, 100)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("バル", "ハ\u3099ル"),
        ("バル", "ﾊﾞﾙ"),
        ("Йван", "и\u0306ван"),
        ("Nguyễn", "nguyen"),
        ("Sǿren", "SOREN"),
        ("İpek", "ipek"),
    ],
)
def test_one_name_can_be_typed_in_several_ways(game, name, typed):
    game(f"character add {name} --class fighter")
    assert game.sheet(typed)["name"] == name


@pytest.mark.parametrize("mark", ["\u200b", "\xad", "\ufeff", "\u200e", "\u2060", "\u3164", "\u200d", "\ufe0f"])
def test_a_mark_that_cannot_be_seen_is_no_part_of_a_name(game, mark):
    game("character add Greta --class fighter")
    assert game.sheet(f"Gre{mark}ta{mark}")["name"] == "Greta"
    assert "already a character" in game.refused(f"character add {mark}Greta --class fighter")
    for command in (f"character add {mark} --class fighter", f"book add {mark}{mark}", f"spell add {mark} --level 1"):
        game.refused(command)


def test_part_of_a_spell_that_she_lacks_suggests_that_spell(party):
    assert "Did you mean Silence 15' Radius?" in party.refused("memorise eloise Silence")


def test_the_beginning_of_a_thing_that_she_holds_is_enough(party):
    party("item add Moonwater --form potion --spell Fly --owner eloise")
    assert "No item" in party.refused("use tomas moon")
    assert party.result("use eloise moon")["spell"] == "Fly"


WENZEL = "Wenzel, the Younger"


@pytest.mark.parametrize(
    ("typed", "targets"),
    [
        (f'--on "{WENZEL}"', [WENZEL]),
        (f'--on "noe, {WENZEL},the mule"', ["Old Noé", WENZEL, "the mule"]),
        (f"on {WENZEL}", [WENZEL]),
        ('--on "Wenzel, the mule"', ["Wenzel", "the mule"]),
    ],
)
def test_a_name_with_a_comma_is_one_entry_of_a_typed_list(party, typed, targets):
    party(f'character add "{WENZEL}" --class fighter', "character add Wenzel --class fighter")
    party(f"cast eloise Light {typed} --force", f'note Hush. --to "{WENZEL}"')
    assert party.result("effects")["effects"][0]["on"] == targets
    assert "Hush." in party(f'log --as "{WENZEL}"').text
    assert "Hush." not in party("log --as Wenzel").text


@pytest.mark.parametrize("targets", [["Hans, Otto"], ["Hans", "Otto"], ["the cook, who is asleep"]])
def test_the_entries_of_a_real_list_are_neither_split_nor_joined(party, targets):
    party(*(f'character add "{name}" --class fighter' for name in ("Hans", "Otto", "Hans, Otto")))
    party.campaign.do(verbs.Cast(name="eloise", spell="Light", on=tuple(targets)), force=True)
    assert party.result("effects")["effects"][0]["on"] == targets


def test_an_order_and_a_referred_act_keep_their_names_whole_and_in_full(party):
    party(
        f'character add "{WENZEL}" --class magic-user --level 3', "character add Younger --class fighter --role hidden"
    )
    party("order ritual eloise lig --on younger,noe", "wait 1t", f'prepare tomas we --fellows "{WENZEL}" --as tomas')
    assert f'Light --on "{WENZEL},Old Noé"' in party("log --all").text
    assert f'prepare "Old Tomáš" Web --fellows "{WENZEL}"' in party("inbox").text
    assert "fellow +2" in party("answer 1 yes").text


def test_spaces_in_a_spells_name_do_not_matter(new_game):
    game = new_game(base="bx")
    game("spell add Moth Light --level 1", "character add Ada --class mu --level 5 --spells Fireball,Mothlight")
    game("memorise Ada Fireball")
    assert game.sheet("Ada")["known"] == ["Moth Light", "Fire Ball"]
    assert game.result("cast Ada Fireball")["spell"] == game.result("spell show fire-ball")["name"] == "Fire Ball"
    assert [spell["name"] for spell in game.result("spells fireball --list mu")["spells"]] == ["Fire Ball"]


@pytest.mark.parametrize(
    "line",
    [
        f'prepare tomas Web --fellows "{WENZEL}"',
        f'cast tomas Web --on "{WENZEL}"',
        "spell show mothlight",
        "spells mothlight",
        "book show liberaquae",
        "book show Liber Ignis#2",
    ],
)
def test_a_hidden_thing_answers_to_no_form_of_its_name(party, line):
    party("prepare tomas Web --roll save=20", "reveal Liber Ignis --to tomas")

    def answer():
        try:
            text = party(f"{line} --as tomas").text
        except Refusal as refusal:
            return str(refusal)
        if line.startswith("cast"):
            party("undo")
        return text

    absent = answer()
    party(f'character add "{WENZEL}" --class fighter --role hidden', "spell add Moth Light --level 1")
    party("book add Liber Aquae", "book add Liber Ignis --force")
    assert answer() == absent


def test_a_choice_between_namesakes_gives_the_numbers_of_those_that_the_character_holds(game):
    game("character add Ute --class fighter", "character add Kai --class fighter")
    for owner, spell in [("Ute", "Light"), ("Kai", "Fly"), ("Kai", "Haste")]:
        game(f"item add Flacon --form potion --spell {spell} --owner {owner}")
    assert 'say "Flacon#2" or "Flacon#3".' in game.refused("use Kai Flacon")
    assert 'say "Flacon#1" or "Flacon#2".' in game.refused("use Kai Flacon --as Kai")
    assert "Fly takes effect" in game("use Kai Flacon#2").text


@pytest.mark.parametrize(
    ("meanwhile", "left"), [("note Nothing.", [1, 0, 9]), ("remove item Rod#1", [0, 9]), ("remove item Rod#2", [1, 9])]
)
def test_an_order_never_uses_up_a_thing_that_has_inherited_its_number(game, meanwhile, left):
    game("character add Kai --class magic-user --level 5 --purse 9000 --library 9000 --spells Sleep")
    game(*(f"item add Rod --form wand --spell Fly --owner Kai --charges {charges}" for charges in (1, 2, 9)))
    game("order research Kai Fly --from Rod#2", meanwhile)
    is_gone = meanwhile.endswith("#2")
    assert (game.result("odds orders Kai")["complete"] == "0") == is_gone
    game("wait 30w")
    assert [item["charges"] for item in game.result("items")["items"]] == left
    assert ('is skipped. No book or item is called "Rod#2"' in game("log").text) == is_gone


@pytest.mark.parametrize("meanwhile", ["note Nothing.", "remove item Rod#2"])
def test_the_referee_approves_the_thing_that_the_player_meant_by_its_number(game, meanwhile):
    game("character add Kai --class fighter", "item add Rod --form wand --spell Fly --charges 7")
    game(*(f"item add Rod --form wand --spell Fly --owner Kai --charges {charges} --force" for charges in (1, 2, 9)))
    game("sell Kai Rod#2 --for 100 --as Kai", meanwhile, "answer 1 yes")
    left = [item["charges"] for item in game.result("items --as Kai")["items"]]
    assert left == ([1, 9] if meanwhile.startswith("note") else [9])
