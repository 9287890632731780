"""The steps of preparing, in order: choices, rows, shaping, filling, scaling, categories."""
