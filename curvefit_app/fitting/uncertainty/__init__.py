"""What widens the textbook intervals: uneven scatter, a subtracted blank, a chosen degree."""
