"""From bytes or objects to typed cells: formats first, then what all of them share."""
