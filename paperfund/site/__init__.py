"""What the fund publishes."""
