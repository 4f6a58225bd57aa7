"""The samples that the user taught, and the view that lists them."""
