"""Generated lines of writing, and the training of the network that reads them."""
