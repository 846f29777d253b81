"""The questions suite: made-up portfolios, questions about them, and checks on the agent's answers."""
