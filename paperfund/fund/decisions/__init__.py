"""What the desk argues, decides, forecasts and remembers."""
