"""No two modules import each other, however indirectly, and not from inside a function either."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def refuse_cycles(package):
    graph = grimp.build_graph(package, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()


def test_the_core_has_no_import_cycle():
    refuse_cycles("dimred_core")


def test_a_cycle_hidden_in_a_function_is_found(tmp_path, monkeypatch):
    package = tmp_path / "tangled"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "model.py").write_text("def details():\n    from tangled import tables\n")
    (package / "tables.py").write_text("from tangled import model\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CycleError):
        refuse_cycles("tangled")
