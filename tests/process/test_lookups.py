import os
from contextlib import closing
from unittest import mock

import pytest

from scheduler.actions.lookups import Lookups
from scheduler.common.project import Project, Settings
from scheduler.process import lookups
from scheduler.task_runner.stored_data import StoredDataClient


def test_a_child_asks_for_just_what_its_parent_can_answer():
    assert {name for name in vars(Lookups) if not name.startswith("_")} == lookups.LOOKUPS


@pytest.mark.parametrize(("name", "source"), [("secret", "parent"), ("set_secret", "database")])
def test_only_a_lookup_goes_to_the_parent(tmp_path, name, source):
    database = mock.Mock(**{f"{name}.return_value": "database"})
    with lookups.answering(lambda *_: "parent") as descriptor:
        client = StoredDataClient(Project(tmp_path, Settings(), lookups=os.dup(descriptor)), lambda _: database)
        with closing(client._parent._socket):
            assert getattr(client, name)("variable", "v") == source
