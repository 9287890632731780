import os
import subprocess
import sys
import tempfile

import numba
import pytest

from dimred_core.errors import DimredError
from dimred_core.methods.engines.cache_folder import private_folder, provide_cache_folder
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs owners and modes.")

# UMAP takes minutes to compile afresh, so numba is only asked whether it could.
MAP = """
import importlib.util
import dimred_core as dr
assert dr.fit("sample:wine", "tsne").points.shape == (178, 2)
from dimred_core.methods.engines.cache_folder import _can_cache
assert _can_cache(importlib.util.find_spec("umap").origin)
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_maps_work_for_an_account_that_can_write_to_no_home_or_package(tmp_path):
    # Modes would not stop root, so the home is no folder, and numba may not try the packages'.
    env = {name: x for name, x in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))} | {
        "HOME": os.devnull,
        "TMPDIR": str(tmp_path),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator,UserWideCacheLocator",
    }

    def run(code):
        command = [sys.executable, "-c", code]
        return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)

    assert "no locator available" in run("import umap").stderr
    assert (done := run(MAP)).returncode == 0, done.stderr
    assert list(tmp_path.glob(f"dimred-kernels-{os.getuid()}/*/tsne_kernels.*.nbi"))


def test_numbas_own_choice_stands_where_it_has_one(temporary):
    before = numba.config.CACHE_DIR
    provide_cache_folder()
    assert before == numba.config.CACHE_DIR and not list(temporary.iterdir())


@pytest.mark.parametrize("fault", ["open to others", "a link", "another's"])
def test_a_folder_that_others_could_fill_is_not_used(temporary, fault, monkeypatch):
    lasting = private_folder()
    assert private_folder() == lasting
    if fault == "open to others":
        lasting.chmod(0o777)
    elif fault == "a link":
        lasting.symlink_to(lasting.rename(temporary / "elsewhere"))
    else:
        other = os.getuid() + 1
        lasting = lasting.rename(temporary / f"dimred-kernels-{other}")
        monkeypatch.setattr(os, "getuid", lambda: other)
    chosen = private_folder()
    assert chosen != lasting and chosen.stat().st_mode & 0o777 == 0o700


def test_with_nowhere_to_write_the_way_out_is_named(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", os.devnull)
    with pytest.raises(DimredError, match="NUMBA_CACHE_DIR"):
        private_folder()
