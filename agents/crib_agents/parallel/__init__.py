"""Work on many cores or machines. It knows nothing of cribbage."""
