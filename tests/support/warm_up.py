"""Importing this runs two days, so that processes forked afterwards have everything loaded and cached."""

from tempfile import TemporaryDirectory

from tests.support.desk_server import DeskServer
from tests.support.funds import Fund

with TemporaryDirectory() as folder, DeskServer() as desk:
    Fund(folder, models=desk.models()).run("2024-06-03", "2024-06-05")
