"""The tables that every store keeps, and the changes that are made to them."""
