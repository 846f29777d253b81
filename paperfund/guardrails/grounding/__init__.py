"""The gate between what a writer wrote and what anyone else may read or trade on."""
