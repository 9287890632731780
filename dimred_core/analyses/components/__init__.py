"""What the kept components mean, how far they hold, and what they throw away."""
