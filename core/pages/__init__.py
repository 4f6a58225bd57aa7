"""A drawing or a picture to its lines, and a line to the networks' view of its ink."""
