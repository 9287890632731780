"""AnnData: planted cell types, the usual steps written out densely, and files that are refused."""

import re
import subprocess
import sys

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import dimred_core as dr
from benchmarks.cell_tables import MARKERS_A_TYPE, annotated, planted_counts
from dimred_core.cli import main
from dimred_core.data.cells import steps
from dimred_core.data.loading import Reading, load_upload
from dimred_core.errors import DimredError

pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")  # anndata's
COUNTS, TYPES = planted_counts(360, 400, types=3, depth=1_500)


def cells(rows=slice(None)):
    return annotated(COUNTS, TYPES)[rows].copy()


def saved(data, path):
    data.write_h5ad(path)
    return path


def scores(table):
    return table.frame.filter(regex=r"^PC\d").to_numpy()


def types_marked(text):
    return {int(number) // MARKERS_A_TYPE for number in re.findall(r"G(\d+)", text)}


def test_counts_go_through_the_usual_steps_each_with_its_note(tmp_path):
    path = saved(cells(), tmp_path / "cells.h5ad")
    table = load_upload(path.read_bytes(), path.name, Reading())
    dense = COUNTS.toarray().astype(float)
    logged = np.log1p(1e4 * dense / dense.sum(axis=1, keepdims=True))[:, (dense > 0).sum(0) >= 3]
    standard = np.minimum((logged - logged.mean(axis=0)) / logged.std(axis=0, ddof=1), 10)
    wanted = PCA(5, svd_solver="full").fit_transform(standard)
    np.testing.assert_allclose(np.abs(scores(table)[:, :5]), np.abs(wanted), atol=2e-3)
    done = [note.code for note in table.notes]
    assert done == ["cell-totals", "genes-logged", "genes-chosen", "genes-reduced"]
    assert table.digest == dr.load(path).digest == dr.load(cells()).digest


def test_the_variable_genes_are_the_markers(monkeypatch):
    monkeypatch.setattr(steps, "VARIABLE_GENES", 100)
    kept = dr.load(annotated(*planted_counts(360, 3_000, 3, depth=8_000))).expression.genes
    assert len(kept) == 100
    assert sum(int(gene[1:]) < 3 * MARKERS_A_TYPE for gene in kept) >= 50


def test_types_are_found_named_by_markers_and_exported_by_cell(tmp_path):
    path = saved(cells(), tmp_path / "cells.h5ad")
    members = dr.Study(path, seeds=2).groups.membership
    assert adjusted_rand_score(TYPES, members["group"]) > 0.95
    assert list(members.index) == list(cells().obs_names)
    for name, of_group in pd.Series(TYPES).groupby(members["group_name"].to_numpy()):
        assert types_marked(name) == {of_group.mode()[0]}
    main(["run", str(path), "--method", "tsne", "--seeds", "2", "--out", str(tmp_path / "out")])
    for name in ("coordinates.csv", "groups.csv"):
        assert list(pd.read_csv(tmp_path / "out" / name)["cell"]) == list(members.index)


def test_types_run_across_donors_and_one_donors_cells_are_no_type():
    rng, data = np.random.default_rng(0), cells()
    donors = np.where(np.arange(360) < 50, 0, rng.integers(1, 9, 360))
    places = rng.normal(size=(360, 12)) + 0.7 * rng.normal(size=(9, 12))[donors]
    places[:, :4] += 12 * np.eye(4)[kinds := np.where(donors == 0, 3, TYPES)]
    data.obsm["X_pca"], data.obs["donor_id"] = places, pd.Categorical(donors)
    study = dr.Study(data, seeds=2)
    members = study.groups.membership
    assert study.kind.dependence.unit == "donor_id"
    assert adjusted_rand_score(kinds, members["group"]) > 0.95
    assert list(members["verdict"]) == list(np.where(donors == 0, "one-column", "holds"))


def test_components_are_described_by_their_genes():
    found = dr.Study(cells()).components
    totals = np.asarray(COUNTS.sum(axis=1))
    logged = pd.DataFrame(np.log1p(1e4 * COUNTS.toarray() / totals)).add_prefix("G")
    wanted = logged[found.genes.index].corrwith(pd.Series(found.result.points[:, 0]))
    np.testing.assert_allclose(found.tables["Gene loadings"].iloc[:, 0], wanted, atol=1e-4)
    assert max(types_marked(found.meanings[0].text)) <= 2


def test_a_gene_that_every_cell_has_is_a_marker_where_it_is_high():
    counts, types = planted_counts(150, 200, types=3, depth=50_000)
    found = dr.Study(annotated(counts, types)).groups.profile(types == 1).effects.index
    assert found[0].startswith("high G") and types_marked(" ".join(found[:10])) == {1}


def test_stored_components_are_used_unscaled_and_obs_is_no_input():
    data = cells()
    data.obsm["X_pca"] = stored = np.random.default_rng(0).normal(0, range(6, 0, -1), (360, 6))
    data.obs["n_counts"] = np.ravel(COUNTS.sum(axis=1))
    study = dr.Study(data)
    np.testing.assert_allclose(study.prepared().values, stored)
    np.testing.assert_allclose(scores(study.replace(sheet="genes").table), scores(dr.load(cells())))
    with pytest.raises(DimredError, match="X_pca and genes"):
        study.replace(sheet="X_umap")


def test_every_way_of_keeping_the_counts_gives_the_same_components():
    wanted, logged, layered, dense = scores(dr.load(cells())), cells(), cells(), cells()
    logged.X = sparse.csr_matrix(
        np.log1p(1e4 * COUNTS.toarray() / COUNTS.toarray().sum(1)[:, None])
    )
    layered.layers["counts"], layered.X = COUNTS.tocsc(), COUNTS.toarray() - 1.5
    dense.X = COUNTS.toarray().astype(int)
    for data in (logged, layered, dense):
        np.testing.assert_allclose(scores(dr.load(data))[:, :3], wanted[:, :3], atol=2e-3)
    assert (COUNTS.toarray() == dense.X).all()


def test_new_cells_are_placed_by_their_genes(tmp_path):
    study = dr.Study(cells(slice(300)), seeds=2)
    study.save(tmp_path / "cells.dimred", data="needed")
    project, reordered = dr.open(tmp_path / "cells.dimred"), cells()[:, ::-1].copy()
    placed = project.place(saved(reordered, tmp_path / "new.h5ad"))
    np.testing.assert_allclose(
        placed["dim1"][:300], study.components.coordinates["dim1"], atol=1e-3
    )
    assert adjusted_rand_score(TYPES[300:], placed["group"][300:]) > 0.9
    assert project.place(cells([310]))["dim1"].item() == pytest.approx(
        placed["dim1"].iloc[310], 1e-4
    )
    with pytest.raises(DimredError, match=r"lack .* genes"):
        project.place(cells()[:, :150].copy())


def test_another_files_components_are_not_taken_for_the_models():
    old, new = cells(), cells()
    for seed, data in enumerate((old, new)):
        rng = np.random.default_rng(seed)
        data.obsm["X_pca"], data.varm["PCs"] = rng.normal(size=(360, 5)), rng.normal(size=(400, 5))
    result = dr.fit(old)
    np.testing.assert_allclose(result.transform(old[:9].copy()), result.points[:9])
    with pytest.raises(DimredError, match="not those of the old"):
        result.transform(new)


def test_files_that_cannot_be_used_say_why(tmp_path, monkeypatch):
    def refusal(path):
        with pytest.raises(DimredError) as caught:
            dr.load(path)
        return str(caught.value)

    path = saved(cells(), tmp_path / "cells.h5ad")
    (cut := tmp_path / "cut.h5ad").write_bytes(path.read_bytes()[:5_000])
    assert "damaged" in refusal(cut)
    with h5py.File(other := tmp_path / "other.h5", "w") as file:
        file["numbers"] = [1, 2]
    assert "not AnnData" in refusal(other)
    with h5py.File(linked := saved(cells(), tmp_path / "linked.h5ad"), "a") as file:
        file["obsm/X_pca"] = h5py.ExternalLink(str(other), "numbers")
    assert "never followed" in refusal(linked)
    with h5py.File(huge := saved(cells(), tmp_path / "huge.h5ad"), "a") as file:
        del file["X"]
        file.create_dataset("X", (360, 10**8), "f4", chunks=True)
    assert "limit" in refusal(huge)
    assert "no rows" in refusal(anndata.AnnData(np.zeros((0, 3))))
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    assert 'pip install ".[cells]"' in refusal(path)


def test_other_tables_never_import_anndata():
    script = (
        "import sys, dimred_core.cli.run, dimred_core as dr; dr.load('sample:wine'); "
        "sys.exit('anndata' in sys.modules or 'h5py' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
