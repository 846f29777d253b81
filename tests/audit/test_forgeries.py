"""Each stored part is altered in turn. The tables say which check catches that once the digests are recomputed."""

import json
import random
import re
import zlib

import pytest

from paperfund.audit.database import verify_fund
from paperfund.audit.site import verify_site
from paperfund.stores.fund.digest import HIDDEN
from paperfund.stores.fund.record import read_record
from paperfund.stores.fund.tables import metadata
from tests.support.forgers import PublicRecord, rechain_database, sql
from tests.support.funds import paperfund
from tests.support.lives import FAILED, FIRST, LIVE, RESOLVING, UNFINISHED

DIGEST = "does not match its digest"
REPLAY, ORDER = "its replay differs", "would fill before they were decided"
FACTS, CLAIMS, SENTENCES = "does not follow from the prices and the book", "is not true of", "does not give its facts"
PUBLISHED, STANDING = "are not the stored ones", "disagree on whether"
TIMESTAMP = "its timestamp is for another digest"  # and nothing else does: docs/record.md lists these

# A step, its run, where to alter it, and the check. These are in both the database and the public record.
STEPS = [
    ("settle", FAILED, r'"price":"(\d+)', REPLAY),
    ("settle", FAILED, r'"cash":(\d+)', REPLAY),
    ("settle", FAILED, r'"level":"\d\.(\d+)', REPLAY),
    ("protect", "2024-06-05", r'"shares":(\d+)', REPLAY),
    ("resolve", RESOLVING, r'"stock_return":-?0\.(\d\d)', REPLAY),
    ("manager", FIRST, r'"weight":"0\.0(\d)', REPLAY),
    ("manager", FIRST, r'"probability":0\.(\d)', REPLAY),
    ("manager", FIRST, r"closed at \$(\d)", SENTENCES),
    ("manager", FIRST, r'"view":"I (expect)', TIMESTAMP),
    ("current theses", FAILED, r'"text":"I (think)', TIMESTAMP),
    ("manager", LIVE, r'"probability":0\.(\d)', TIMESTAMP),
    ("limit", FIRST, r'"shares":(\d+)', REPLAY),
    ("execute", FIRST, r'"shares":(\d+)', REPLAY),
    ("market", RESOLVING, r"(\d)% ", SENTENCES),
    ("fundamentals", RESOLVING, r'"claim":"AAA.pe_ratio()"', CLAIMS),
    ("news", FIRST, r'"author":"(anthropic)', TIMESTAMP),
    ("bull", RESOLVING, r'"text":"(Trends)', TIMESTAMP),
    ("bear", RESOLVING, r"volatility is (\d)", SENTENCES),
    ("audit tests", FIRST, r'"caught":(\d)', TIMESTAMP),
]
IN_THE_DATABASE = [
    *((("steps", "result", f"name = '{step}' AND run_id = '{day}'", at), check) for step, day, at, check in STEPS),
    (("steps", "result", f"name = 'replay inputs' AND run_id = '{FAILED}'", r'"open":"(\d+)'), PUBLISHED),
    (
        ("steps", "result", f"name = 'manager' AND run_id = '{FIRST}'", r'"view":"I (think)'),
        FACTS,
    ),  # a letter quotes it
    (("steps", "result", f"name = 'observe' AND run_id = '{FIRST}'", r'"rsi_14",(\d+)'), FACTS),
    (("steps", "result", "name = 'fetch' AND run_id = '2024-06-07'", r'"dividend":"0\.(\d+)'), REPLAY),
    (("steps", "result", f"name = 'recall' AND run_id = '{FIRST}'", "(walruses)"), TIMESTAMP),
    (("runs", "terms", f"run_id = '{FAILED}'", r'"slippage_bps":"(\d)'), REPLAY),
    (("runs", "terms", f"run_id = '{FIRST}'", "(zebras)"), TIMESTAMP),
    (("runs", "error", f"run_id = '{FAILED}'", "^(The)"), TIMESTAMP),
    (("bars", "open", f"ticker = 'BBB' AND day = '{FAILED}'", r"(\d+)"), REPLAY),
    (("bars", "close", "ticker = 'CCC' AND day = '2024-05-20'", r"(\d+)"), FACTS),
    (("bars", "close", "ticker = 'CCC' AND day = '2023-04-04'", r"(\d+)"), TIMESTAMP),
    (("corrections", "dividend", "ticker = 'BBB'", r"\.(\d+)"), "its prices do not have"),
    (("headlines", "text", "ticker = 'AAA'", "(opens)"), "a headline that is not stored"),
    (("filings", "revenue", "ticker = 'AAA'", r"(\d)"), TIMESTAMP),
    (("companies", "sector", "ticker = 'CCC'", "(Utilities)"), FACTS),
    (("orders", "shares", f"run_id = '{FIRST}'", r"(\d+)"), REPLAY),
    (("fills", "price", f"run_id = '{FAILED}'", r"(\d+)"), REPLAY),
    (("postings", "cents", f"run_id = '{FAILED}'", r"(\d+)"), REPLAY),
    (("valuations", "nav", f"run_id = '{RESOLVING}'", r"(\d+)"), REPLAY),
    (("memories", "text", "kind = 'decision'", "(asked)"), TIMESTAMP),
    (("blocks", "words", "1", "(giraffes)"), TIMESTAMP),
    (("attempts", "reply", f"scope = '{FIRST}' AND role = 'manager' AND purpose = 'write'", r"0\.0(5)"), TIMESTAMP),
    (("attempts", "cost_micros", f"scope = '{FIRST}'", r"(\d+)"), TIMESTAMP),
    (("letters", "letter", "day = '2024-06-14'", r'"nav",(\d+)'), FACTS),
    (("letters", "letter", "day = '2024-06-14'", r"NAV is \$(\d)"), SENTENCES),
    (("letters", "letter", "day = '2024-06-14'", r'"text":"No order was (filled)'), TIMESTAMP),
]
IN_PUBLIC = [
    *STEPS,
    ("replay inputs", FAILED, r'"open":"(\d+)', REPLAY),
    ("replay inputs", RESOLVING, r'"CCC":\[\["[^"]+","(\d+)', FACTS),
    ("replay inputs", FIRST, r'"close",(\d+)', FACTS),
    ("run", FAILED, r'"slippage_bps":"(\d)', REPLAY),
    ("run", FAILED, r'"name":"My (fund)', TIMESTAMP),
    ("calls", FIRST, r'"cost_micros":(\d+)', TIMESTAMP),
    ("blocked", FIRST, r'"count":(\d+)', TIMESTAMP),
    *((name, FIRST, r'"hash":"(.)', TIMESTAMP) for name in HIDDEN),
]


def altered(text, where):
    """In a match chosen by a seed, a number grows, a word is reversed, or a gap becomes a comparison."""
    dice = random.Random(where)
    found = dice.choice(list(re.finditer(where, text)))
    old = found[1]
    if old.isdigit():
        new = str(int(old) % 9 + 1) if len(old) == 1 else str(int(old) + dice.randint(1, 3)).zfill(len(old))
    else:
        new = (old[::-1] if len(old) > 1 else "0") if old else " < 0"
    return text[: found.start(1)] + new + text[found.end(1) :]


def alter_row(folder, table, column, condition, where):
    keys = ", ".join(key.name for key in metadata.tables[table].primary_key)
    value, *key = random.Random(table).choice(sql(folder, f"SELECT {column}, {keys} FROM {table} WHERE {condition}"))
    text = altered(zlib.decompress(value).decode() if isinstance(value, bytes) else str(value), where)
    new = zlib.compress(text.encode()) if isinstance(value, bytes) else text
    sql(folder, f"UPDATE {table} SET {column} = ? WHERE ({keys}) = ({', '.join('?' * len(key))})", new, *key)


def of_fund(folder):
    with read_record(folder) as record:
        return verify_fund(record, folder / "root.pem").problem


def of_site(folder):
    return verify_site(str(folder / "site"), folder / "root.pem").result.problem


def test_the_original_verifies_also_after_a_forger_has_changed_nothing(copy):
    rechain_database(copy)
    public = PublicRecord(copy / "site")
    public.rechain()
    public.save()
    assert of_fund(copy) == ""
    assert of_site(copy) == ""


def test_the_tables_leave_out_no_part(original):
    stored = {name for (name,) in sql(original, "SELECT DISTINCT name FROM steps")}
    assert {name for name in stored if f"name = '{name}'" not in str(IN_THE_DATABASE)} == set()
    # Posts are not on the site, and the other two have tests of their own.
    assert set(metadata.tables) - {row[0] for row, _ in IN_THE_DATABASE} == {"posts", "flags", "timestamps"}
    lines = (json.loads(line) for _, _, lines in PublicRecord(original / "site").links for line in lines)
    published = {line.get("part") or line.get("step") or line["unchained"] for line in lines}
    assert published - {row[0] for row in IN_PUBLIC} == {"letter", "letters"}


@pytest.mark.parametrize(("change", "check"), IN_THE_DATABASE, ids=str)
def test_in_the_database(copy, change, check):
    alter_row(copy, *change)
    assert DIGEST in of_fund(copy)
    rechain_database(copy)
    assert check in of_fund(copy)


@pytest.mark.parametrize(("part", "day", "where", "check"), IN_PUBLIC, ids=str)
def test_in_the_public_record(copy, part, day, where, check):
    public = PublicRecord(copy / "site")
    _, lines = public.run(day)
    at = next(n for n, line in enumerate(lines) if line.split('"')[3] == part)
    lines[at] = altered(lines[at], where)
    public.save()
    assert f"Run {day} does not verify: what is stored for it {DIGEST}" in of_site(copy)
    public.rechain()
    public.save()
    assert check in of_site(copy)


def test_a_public_letter_cannot_be_edited_or_dropped(copy):
    public = PublicRecord(copy / "site")
    letter = next(link for link in public.links if link[1].get("letter") == "2024-06-14")
    letter[2][0] = letter[2][0].replace("No order was", "Every order is")
    public.save()
    assert f"The letter of 2024-06-14 does not verify: it {DIGEST}" in of_site(copy)
    public.links.remove(letter)
    public.save()
    assert "the letters before it are not those" in of_site(copy)
    public.rechain()
    public.save()
    assert TIMESTAMP in of_site(copy)


@pytest.mark.parametrize(
    ("statement", "check"),
    [
        ("DELETE FROM letters WHERE day = '2024-06-14'", TIMESTAMP),
        ("UPDATE letters SET digest = NULL", "has lost its digest"),
        ("INSERT INTO flags VALUES ('backtest', '5')", STANDING),
        (f"UPDATE runs SET mode = 'live' WHERE run_id = '{FIRST}'", STANDING),
        (f"DELETE FROM steps WHERE name = 'manager' AND run_id = '{FIRST}'", "its manager step is missing"),
        (f"DELETE FROM steps WHERE name = 'replay inputs' AND run_id = '{FIRST}'", "replay inputs step is missing"),
        (f"UPDATE steps SET result = x'{zlib.compress(b'1').hex()}' WHERE run_id = '{FAILED}'", "cannot be read"),
        (f"UPDATE runs SET digest_format = 1 WHERE run_id = '{RESOLVING}'", "claims older rules"),
        (f"UPDATE bars SET run_id = '{FIRST}' WHERE day = '{FAILED}'", "from after its cut-off"),
        ("INSERT INTO valuations VALUES ('2024-06-08', 1, 1, '1')", "rows are stored under it"),
        (f"UPDATE bars SET close = '1' WHERE day = '{UNFINISHED}'", REPLAY),
    ],
)
def test_rows_that_are_added_dropped_or_moved(copy, statement, check):
    sql(copy, statement)
    assert of_fund(copy)
    rechain_database(copy)
    assert check in of_fund(copy)


def test_sealed_runs_cannot_slip_their_digests_by_passing_for_the_first_format(copy):
    public = PublicRecord(copy / "site")
    header, lines = public.run(FIRST)
    header["digest_format"] = 1
    lines[:] = [line.replace("I think", "I doubt") for line in lines]
    public.save()
    assert f"Run {FAILED} does not verify: the runs before it are not those" in of_site(copy)


def test_a_timestamp_cannot_be_edited_or_left_behind(copy):
    alter_row(copy, "timestamps", "token", "1", r"(.{12}).{4}$")
    assert "its timestamp is forged" in of_fund(copy)
    sql(copy, "UPDATE timestamps SET digest = 'of a run that was rewritten'")
    assert "a digest that no live run has" in of_fund(copy)


@pytest.mark.parametrize(("day", "due", "early"), [(FIRST, FAILED, FIRST), (LIVE, "2024-07-08", UNFINISHED)])
def test_no_order_may_fill_at_an_open_before_its_decision(copy, day, due, early):
    public = PublicRecord(copy / "site")
    _, lines = public.run(day)
    lines[:] = [line.replace(f'"fill_on":"{due}"', f'"fill_on":"{early}"') for line in lines]
    public.rechain()
    public.save()
    assert f"Run {day} does not verify: its orders {ORDER}" in of_site(copy)


def test_a_run_of_a_later_release_is_not_passed_over(copy):
    sql(copy, "UPDATE runs SET accounting = 99, release = '9.1', \"commit\" = 'abc1234' WHERE run_id = ?", RESOLVING)
    rechain_database(copy)
    assert paperfund("site", "--out", copy / "site", "--fund", copy).code == 0
    for what in (["--fund", copy], [copy / "site"]):
        result = paperfund("verify", "--json", *what)
        assert result.code == 1
        assert json.loads(result.out)["not_replayed"] == [RESOLVING]
        assert "paperfund 9.1 at commit abc1234" in result.err


def test_a_database_of_a_later_release_does_not_verify(copy):
    sql(copy, "UPDATE alembic_version SET version_num = '9999'")
    sql(copy, "UPDATE runs SET release = '9.1', \"commit\" = 'abc1234'")
    result = paperfund("verify", "--fund", copy)
    assert result.code == 1
    assert "paperfund 9.1 at commit abc1234" in result.err
