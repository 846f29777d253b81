"""Returns, luck, calibration and attribution, worked out from the record."""
