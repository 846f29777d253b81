"""What someone who knows the formats would do to hide a change. It follows docs/record.md, not the product's code."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256

from paperfund.stores.fund.digest import digest_of
from paperfund.stores.fund.record import write_record


def hashed(text):
    return sha256(text.encode()).hexdigest()


def chained(previous, lines):
    return hashed("".join(f"{each}\n" for each in [previous or "", *map(hashed, lines)]))


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / "fund.db")) as connection, connection:
        return connection.execute(statement, values).fetchall()


def rechain_database(folder):
    """A timestamp moves to its run's new digest, since nobody can make another."""
    with write_record(folder) as record:
        for run_id, old, interim in sql(folder, "SELECT run_id, digest, interim_digest FROM runs ORDER BY run_id"):
            new = digest_of(record.database, run_id)
            sql(
                folder,
                "UPDATE runs SET digest = ?, interim_digest = ? WHERE run_id = ?",
                old and new,
                interim and new,
                run_id,
            )
            sql(folder, "UPDATE timestamps SET digest = ? WHERE digest = ?", new, old)
        for letter in record.letters.stored():
            digest = letter.digest and chained(record.runs.get(str(letter.day)).digest, [letter.line])
            sql(folder, "UPDATE letters SET digest = ? WHERE day = ?", digest, str(letter.day))


class PublicRecord:
    """`links` holds each run or letter as its file, its header and its other lines."""

    def __init__(self, site):
        self.folder, self.links = site / "record", []
        self.heading, *listed, _ = map(json.loads, (self.folder / "index.jsonl").read_text().splitlines())
        for file in (each["file"] for each in listed):
            for line in (self.folder / file).read_text().splitlines():
                if line.startswith(('{"run"', '{"letter"')):
                    self.links.append((file, json.loads(line), []))
                else:
                    self.links[-1][2].append(line)

    def run(self, day):
        return next((header, lines) for _, header, lines in self.links if header.get("run") == day)

    def rechain(self):
        previous, digests, letters = None, {}, []
        for _, header, lines in self.links:
            if "letter" in header:
                header["digest"] = chained(digests[header["letter"]], lines)
                letters.append(hashed(lines[0]))
                continue
            covering = compact({"part": "letters", "value": letters})
            lines[:], letters = [covering if line.startswith('{"part":"letters"') else line for line in lines], []
            covered = [line for line in lines if not line.startswith('{"unchained"')]
            previous = header["digest"] = digests[header["run"]] = chained(previous, covered)

    def save(self, *, with_index=True):
        texts = {}
        for file, header, lines in self.links:
            texts[file] = texts.get(file, "") + "".join(f"{line}\n" for line in (compact(header), *lines))
        for file, text in texts.items():
            (self.folder / file).write_text(text)
        if with_index:
            listed = [self.heading, *({"file": file, "sha256": hashed(text)} for file, text in texts.items())]
            index = "".join(json.dumps(line) + "\n" for line in listed)
            (self.folder / "index.jsonl").write_text(index + json.dumps({"sha256": hashed(index)}) + "\n")
