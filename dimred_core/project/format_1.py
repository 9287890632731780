"""The upgrade from format 1, which named each class by the module that it was in."""

from typing import Any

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
    "methods.map_space.Projection": "projection",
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


def upgrade(node: Any) -> Any:
    """A manifest's JSON, as format 2 has it."""
    if isinstance(node, list):
        return [upgrade(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: upgrade(item) for key, item in node.items()}
    for kind in {"$class", "$enum"} & node.keys():
        node[kind] = _TAGS.get(node[kind], node[kind])
    if node.get("$class") in ("note", "finding"):
        node["code"] = _UNCODED
    if node.get("$class") == "remoteness":
        node["reference"] = node.pop("yardstick")
    return node
