from sqlalchemy import text

from paperfund.stores.private.database import open_private


def test_a_new_file_has_the_number_by_which_the_first_release_refuses_it(tmp_path):
    with open_private(tmp_path / "private.db") as private:
        assert private.database.execute(text("PRAGMA user_version"))[0][0] == 2
