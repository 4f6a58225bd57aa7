"""Rebuilds the assets: `python -m digitree.assets.recipe TRAIN_FOLDER`."""
