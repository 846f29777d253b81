"""The books: positions, the ledger, orders, corporate actions and the benchmark."""
