import shutil

import pytest

from paperfund.audit.timestamps import stamp
from paperfund.stores.fund.record import write_record
from tests.support.authority import Authority
from tests.support.desk_server import DeskServer
from tests.support.lives import LIVE, lived_in


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A folder with only a fund's database, its site, and the root of the authority that stamped its live run."""
    folder, scratch = tmp_path_factory.mktemp("original"), tmp_path_factory.mktemp("lived_in")
    with DeskServer() as desk:
        fund, authority = lived_in(scratch / "fund", desk), Authority(scratch / "authority")
    with write_record(fund.folder) as record, authority.serving() as url:
        stamp(record, record.runs.get(LIVE), url)
    assert fund("site", "--out", folder / "site").code == 0
    shutil.copy(fund.folder / "fund.db", folder)
    shutil.copy(authority.roots, folder)
    return folder


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")
