"""Compiled kernels and their drivers. They import numba, so import them inside functions."""

from dimred_core.methods.engines.cache_folder import provide_cache_folder

provide_cache_folder()
