"""The learner that makes the fourth champion, and the response that also changes its discards."""
