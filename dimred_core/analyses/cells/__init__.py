"""What the components of single cells are made of."""
