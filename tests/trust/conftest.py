import shutil

import pytest

from boline.cli.demo import build_demo


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    path = tmp_path_factory.mktemp("pristine") / "demo.boline"
    build_demo(str(path))
    return path


@pytest.fixture
def kept(pristine, tmp_path):
    """The path of a closed copy of the sample campaign, alone in its folder."""
    (tmp_path / "kept").mkdir()
    return shutil.copy(pristine, tmp_path / "kept" / "magdeburg.boline")
