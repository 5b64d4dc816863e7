"""Functions that each make one kind of mark from a `Scene`. `compose` lists them."""
