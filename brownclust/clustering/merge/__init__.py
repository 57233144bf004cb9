"""Brown's greedy merge, through a window of classes."""
