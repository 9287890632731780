"""Tables of counts: recognising them, and taking each row's total out."""
