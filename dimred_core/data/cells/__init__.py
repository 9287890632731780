"""Single cells: from a sparse matrix of genes to principal components."""
