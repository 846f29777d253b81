"""What the fund publishes: the static site, exports, letters, posts and alerts."""
