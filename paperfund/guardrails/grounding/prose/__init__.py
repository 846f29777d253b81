"""The checker for plain text, which serves only where no model does."""
