"""The Libellus de magia veridica: memorising from books, study, research and crafting."""

from boline.plugin.system import System

_SUPPLIED_WORKS = ("research", "ritual", "make talisman", "make potion", "make curse")

SYSTEM = System(
    name="libellus",
    title="Libellus de magia veridica",
    package=__name__,
    credit="Alea Iactanda Est, 29 May 2017",
    commands={
        "boline.game.spells.memorising": ("memorise",),
        "study": ("study",),
        "works.commands": (*_SUPPLIED_WORKS, "attend", "curse send", "curse strike"),
        "transcribe": ("transcribe",),
        "casting": ("make holy-water",),
        "facilities": ("buy", "loot", "share", "hire", "dismiss"),
        "advice": ("advise resume", *(f"advise {work}" for work in _SUPPLIED_WORKS)),
        "calculator": ("try research", "try work", "advise try research", "advise try work"),
    },
    shared=(
        *("interrupt", "resume", "abandon", "work set", "spell propose", "curse send", "curse strike", "poppet"),
        *("--library", "--laboratory", "--supplies", "--scholar", "--faith", "--ritual"),
        *("spell add --leave", "spell set --leave"),
    ),
    tasks={
        "casting": ("memorise",),
        "downtime": ("study", "research", "transcribe", "ritual", "make", "attend"),
        "money": ("buy", "loot", "share", "hire", "dismiss"),
    },
    other_words={"brew": "make potion", "copy": "transcribe", "translate": "transcribe --translate"},
    labels={
        "make potion item": "Called",
        "make talisman item": "Called",
        "study all": "The whole book",
        "transcribe scholar": "The scholar copies",
    },
    records={"labour": "works.progress", "retainer": "facilities"},
    orders=(*_SUPPLIED_WORKS, "transcribe", "study", "make holy-water", "memorise", "buy", "hire", "dismiss"),
    works=("labour",),
    rolls={
        "surplus": "how much of the leftover supplies keeps",
        "laboratory": "the laboratory's save",
        "wear": "the laboratory's wear",
        "blast": "the damage of the explosion",
        "breath": "the save against the explosion",
        "loot": "how much of the loot is of use",
    },
    secret_rolls={
        "fault": "whether a page is faulty",
        "time": "how long the work takes",
        "help": "the time that a retainer saves",
        "curse": "whether the failure brings a curse",
    },
    item_forms=("parchment", "charm"),
    mishaps=("retainer-left", "explosion"),
    bookkeeping=("surplus", "skipped", "length"),
)
