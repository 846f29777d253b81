from tests.ask.conftest import model

__all__ = ["model"]
