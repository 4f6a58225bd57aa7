"""The built-in references, the learned projection, the icon and the credits."""
