"""The maths of methods that start from how near rows are: MDS and kernel PCA."""
