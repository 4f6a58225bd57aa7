"""A file or an array to upright grey pixels."""
