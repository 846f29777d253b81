"""Forms for the calculators and the property records, which need no model."""
