"""The methods that predict ratings."""
