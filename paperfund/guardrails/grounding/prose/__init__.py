"""A rule-based checker for plain text, used where no model audits it."""
