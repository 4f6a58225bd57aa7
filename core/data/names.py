"""The sets that are given by name in place of a path. Importing this loads nothing else."""

SKLEARN_DIGITS = "sklearn-digits"
BUILTIN_MNIST = "builtin-mnist"

# These two serve only as references.
BUILTIN = "builtin"
TAUGHT_ONLY = "none"
