"""A picture to its ink, for reading and for evaluating alike."""
