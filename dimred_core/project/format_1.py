"""The upgrade from format 1.

That named each class by its module, and its recipe held the state of the view among the choices.
"""

import re
from collections import defaultdict
from typing import Any

from dimred_core.project.codec import as_dict, as_map

_TAGS = {
    "data.preparation.Preparation": "preparation",
    "data.preparer.Preparer": "preparer",
    "data.steps.categories.Categories": "categories",
    "data.steps.filling.Filling": "filling",
    "data.steps.scaling.Scaling": "scaling",
    "data.steps.shaping.Shaping": "shaping",
    "data.table.Column": "column",
    "data.table.Role": "role",
    "methods.autoencoder.AutoencoderModel": "autoencoder-model",
    "methods.autoencoder.AutoencoderSettings": "autoencoder",
    "methods.efa.EfaSettings": "efa",
    "methods.factors.adequacy.Adequacy": "adequacy",
    "methods.factors.correlations.Correlations": "correlations",
    "methods.factors.fit_statistics.ChiSquare": "chi-square",
    "methods.factors.fit_statistics.ExploratoryFit": "efa-fit",
    "methods.factors.model.EfaModel": "efa-model",
    "methods.factors.scales.Scale": "scale",
    "methods.factors.screening.Screening": "screening",
    "methods.kernel_pca.KernelPcaModel": "kernel-pca-model",
    "methods.kernel_pca.KernelPcaSettings": "kernel-pca",
    "methods.map_space.Projection": "map-projection",
    "methods.maps.MapModel": "map-model",
    "methods.mds.MdsModel": "matrix-mds-model",
    "methods.mds.RowMdsModel": "row-mds-model",
    "methods.neighbors.Rescaling": "rescaling",
    "methods.parallel_analysis.ParallelAnalysis": "parallel-analysis",
    "methods.pca.PcaModel": "pca-model",
    "methods.pca.PcaSettings": "pca",
    "methods.ppca.PpcaModel": "ppca-model",
    "methods.ppca.PpcaSettings": "ppca",
    "methods.proximity.distances.Ruler": "distance",
    "methods.proximity.placing.Landmarks": "landmarks",
    "methods.proximity.variants.MdsSettings": "mds",
    "methods.result.Result": "result",
    "methods.robust_pca.RobustPcaModel": "robust-pca-model",
    "methods.robust_pca.RobustPcaSettings": "robust-pca",
    "methods.sparse_pca.SparsePcaModel": "sparse-pca-model",
    "methods.sparse_pca.SparsePcaSettings": "sparse-pca",
    "methods.svd.SvdModel": "svd-model",
    "methods.svd.SvdSettings": "svd",
    "methods.tsne.TsneSettings": "tsne",
    "methods.umap.UmapSettings": "umap",
    "notes.Finding": "finding",
    "notes.Note": "note",
    "project.names.Name": "name",
    "project.project.Fitted": "fitted",
    "project.project.Pin": "pin",
    "project.project.Project": "project",
    "project.project.Source": "source",
    "project.project.WithheldModel": "withheld-model",
    "project.project.WriteUp": "write-up",
    "project.recipe.Recipe": "recipe",
    "validation.drift.baseline.Baseline": "drift-baseline",
    "validation.drift.baseline.Remoteness": "remoteness",
    "validation.drift.geometry.Geometry": "drift-geometry",
    "validation.drift.yardstick.Yardstick": "reference-quantiles",
}
_UNCODED = "format-1"  # the code of a note or finding from before there were any

# Sections whose settings all kept their names.
_SECTIONS = {"reading", "preparation", "prediction", "cfa", "pca", "efa", "tsne", "umap", "mds",
             "kernel-pca", "sparse-pca", "robust-pca", "ppca", "svd", "autoencoder"}  # fmt: skip
_MOVED = {
    "map.method": ("map", "map_method"),
    "map.seeds": ("map", "seeds"),
    "map.all_rows": ("map", "all_rows"),
    "predict.method": ("prediction", "predict_with"),
    "prediction.group_column": ("rows", "group_column"),
    "prediction.time_column": ("rows", "time_column"),
    "groups.label": ("labels", "check_label"),
    "factors.source": ("model-source", "model_from"),
    "factors.split": ("model-source", "split"),
    "factors.held_out": ("model-source", "held_out"),
    "factors.assigned": ("model-source", "assigned"),
    "compare.varied": ("compare", "vary"),
    "compare.methods": ("compare", "compare_methods"),
    "compare.swept": ("compare", "sweep_method"),
}
_ANALYSIS_BY_KEY = {"groups": "groups", "suspect_rows": "labels", "prediction": "prediction"}
_READ_AS_THEN = {"rules_off": ["all"], "long": ["none"]}  # Every such rule came later.
_ENCODING = re.compile(r"Read as (\S+) text\.")
_FIRST_LOOK_ABOVE = 20_000

Choices = dict[str, dict[str, Any]]


def upgrade(manifest: Any) -> Any:
    """A manifest's project, as format 2 has it."""
    project = _retagged(manifest)
    choices, view = _apart(as_dict(project["recipe"]["choices"]))
    for fitted in reversed(project["fitted"]):  # The first has the last word.
        _as_fitted(choices, fitted)
    if not (project["source"] and project["source"]["content"] is None):  # A sample is in no file.
        choices["reading"] |= _READ_AS_THEN
    # Nothing was recognised, and a column that the folds went by stayed an input of all else.
    for name in ("group_column", "time_column"):
        choices["rows"][name] = choices["rows"].get(name) or "none"
    if project["fitted"]:
        result = project["fitted"][0]["result"]
        project |= {"data_digest": result["data_digest"], "roles": _roles(result["preparer"])}
        inputs = {column["name"] for column in result["preparer"]["numbers"]}
        kept = [f"{name}=input" for name in choices["rows"].values() if name in inputs]
        choices["preparation"]["roles"] = [*choices["preparation"].get("roles", ()), *kept]
    sections = as_map({tag: as_map(values) for tag, values in choices.items()})
    recipe = {"$class": "recipe", "choices": sections, "names": project.pop("names")}
    return project | {"recipe": recipe, "view": as_map(view)}


def _retagged(node: Any) -> Any:
    if isinstance(node, list):
        return [_retagged(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _retagged(item) for key, item in node.items()}
    for kind in {"$class", "$enum"} & node.keys():
        node[kind] = _TAGS.get(node[kind], node[kind])
    if node.get("$class") in ("note", "finding"):
        node["code"] = _UNCODED
    if node.get("$class") == "remoteness":
        node["reference"] = node.pop("yardstick")
    return node


def _apart(old: dict[str, Any]) -> tuple[Choices, dict[str, Any]]:
    choices: Choices = defaultdict(dict)
    view = {}
    for section, values in old.items():
        for name, value in as_dict(values).items():
            key = f"{section}.{name}"
            if section in _SECTIONS or key in _MOVED:
                tag, name = _MOVED.get(key, (section, name))
                choices[tag][name] = value
            elif section == "compare" and " " in name:  # a method's name, then a setting's
                choices[section].setdefault("sweep", []).append(f"{name.split()[1]}={value}")
            else:
                view[key] = value
    if choices["cfa"].get("model"):
        choices["model-source"].setdefault("model_from", "explored")
    if "factors.step" in view:  # Having left the first step put the model in the report.
        choices["additions"]["also"] = ["confirmation"]
    return choices, view


def _as_fitted(choices: Choices, fitted: dict[str, Any]) -> None:
    """Put in the recipe what the command took for granted, and name the analyses that were done."""
    result, summary = fitted["result"], as_dict(fitted["summary"])
    method, seeds = result["method"], fitted.pop("seeds")
    lead = {"pca": "components", "efa": "factors"}.get(method, "map")
    others = [name for key, name in _ANALYSIS_BY_KEY.items() if key in summary]
    fitted["analyses"] = [lead, *others]
    if method == "pca":
        choices["pca"].setdefault("k", result["requested"]["k"])
    if method == "efa":  # Factors were counted by parallel analysis alone.
        result["requested"]["k"] = result["requested"]["k"] or result["settings"]["k"]
        choices["efa"]["k"] = choices["efa"].get("k") or result["requested"]["k"]
        names = {"suggested_k": "parallel_k"}
        fitted["summary"] = as_map({names.get(key, key): x for key, x in summary.items()})
    if "groups" in others or seeds != 1:
        choices["map"]["seeds"] = seeds
    if "prediction" in others:
        choices["prediction"]["predict_with"] = method
        if as_dict(summary["prediction"])["metric"] == "auc":
            choices["prediction"]["target_kind"] = "classes"
    for found in filter(None, (_ENCODING.match(note["text"]) for note in result["notes"])):
        choices["reading"]["encoding"] = found[1]
    is_whole = result["preparation"]["sample"] is None and result["rows_read"] > _FIRST_LOOK_ABOVE
    if is_whole and (lead == "map" or "groups" in others):
        choices["map"]["all_rows"] = True


def _roles(preparer: dict[str, Any]) -> Any:
    """The inputs are known. Of any other column it is known only that it was none."""
    inputs = [column["name"] for column in preparer["numbers"]]
    inputs += [categories["column"] for categories in preparer["categories"]]
    roles = {name: {"$enum": "role", "value": "input"} for name in inputs}
    return as_map(dict.fromkeys(preparer["layout"] if inputs else ()) | roles)
