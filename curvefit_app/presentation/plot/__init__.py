"""What a plot shows, for both the screen and the exported figure."""
