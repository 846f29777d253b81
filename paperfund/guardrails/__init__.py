"""Pure checks that a model cannot argue with."""
