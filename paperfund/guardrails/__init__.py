"""Pure checks on what models write and on the trades that they ask for."""
