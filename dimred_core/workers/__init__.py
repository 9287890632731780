"""Warm processes that run slow work, report its progress and can be stopped."""
