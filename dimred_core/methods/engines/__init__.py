"""Compiled kernels and their drivers. They import numba, so import them inside functions."""
