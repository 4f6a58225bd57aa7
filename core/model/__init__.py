"""k nearest neighbours: labels, references, features, searcher, vote and confidence."""
