"""The coach: hints, reviews and drills as typed data, and then as text and as JSON."""
