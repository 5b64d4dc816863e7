"""Results as tables and sentences, which the window shows and the exports write."""
