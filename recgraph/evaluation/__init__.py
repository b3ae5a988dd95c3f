"""Splitting data, measuring methods on it, and tuning them."""
