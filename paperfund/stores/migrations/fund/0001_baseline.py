"""The first format. New databases are created whole from `tables.py`, and stamped with the latest revision."""

revision = "0001"
down_revision = None


def upgrade() -> None:
    """There is no older format to convert."""
