"""Results as tables, pages and exported files."""
