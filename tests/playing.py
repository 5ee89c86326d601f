"""A campaign that tests play by typing commands, in this process."""

import os
from typing import ClassVar

import pytest

from boline.cli.grammar import parse
from boline.cli.perform import perform_in
from boline.cli.script import split_words
from boline.engine.campaign import Campaign
from boline.errors import Refusal
from boline.storage.format import set_identity


class Game:
    def __init__(self, path, date="1632-03-01", seed="tests", **options):
        self.path = path
        self.seed = seed
        self.campaign = self._create(date, options)
        if seed:
            self.campaign.file.seed = seed
        self.campaign.file.revision()  # a write outside a transaction makes it connect afresh, so let it do that now
        # These campaigns are thrown away, so they need not wait for the disk.
        self.campaign.file.db.execute("PRAGMA synchronous = OFF")

    def _create(self, date, options):
        return Campaign.create(self.path, "Magdeburg", date, **options)

    def __call__(self, *lines):
        """Play each line, and give the last reply. Untyped dice are the same on every run."""
        for line in lines:
            reply = perform_in(self.campaign, parse(split_words(line)), self.seed)
        return reply

    def result(self, line):
        return self(line).result

    def kinds(self, line):
        return [event.kind for event in self(line).events]

    def sheet(self, name):
        return self.result(f'show "{name}"')

    def state(self):
        return self.campaign.store.everything()

    def refused(self, line):
        """The refusal's message, after checking that nothing changed."""
        before = list(self.campaign.file.db.iterdump())
        with pytest.raises(Refusal) as refusal:
            self(line)
        assert list(self.campaign.file.db.iterdump()) == before
        return str(refusal.value)


class QuickGame(Game):
    """A game for tests that are not about the file. It starts from an earlier game's bytes, and keeps no daily copy."""

    _blanks: ClassVar[dict] = {}

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.campaign.file.db.execute("PRAGMA journal_mode = MEMORY")
        self.campaign.file.copies.is_daily_copy_due = lambda identity: False

    def _create(self, date, options):
        key = repr((date, options))
        if self.seed and key in self._blanks:
            self.path.touch(0o600, exist_ok=False)
            self.path.write_bytes(self._blanks[key])
            campaign = Campaign(self.path)
            set_identity(campaign.file.db, os.urandom(4).hex())
        else:
            campaign = super()._create(date, options)
            self._blanks[key] = self.path.read_bytes()
        return campaign
