"""The limits of the mandate, applied when trades are sized and again when they fill."""
