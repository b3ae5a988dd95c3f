"""Small helpers that know nothing of recommending."""
