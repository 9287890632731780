"""Which columns go with the target, each taken on its own."""
