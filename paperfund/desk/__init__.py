"""The roles: their prompts, the shapes of their replies, and the review that every text passes."""
