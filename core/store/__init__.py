"""The samples that the user taught."""
