"""Requests and verifies RFC 3161 timestamps: an authority's signed proof that a digest existed by a certain time."""

import logging
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from paperfund.audit.download import Unreachable, exchange
from paperfund.audit.links import Mismatch
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.runs import DECIDE, EXECUTE, Run
from paperfund.market.calendar import Calendar
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import StoredSteps

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

_TRIES, _SECONDS, _MAX_BYTES = 2, 10, 64_000


class Untrusted(Mismatch):
    pass


@dataclass(frozen=True)
class Stamp:
    """The time that a live decision's token claims. Only `verify` checks its signature."""

    at: datetime | None
    deadline: datetime

    @property
    def in_time(self) -> bool:
        return self.at is not None and self.at < self.deadline


def is_live_decision(run: Run, steps: StoredSteps) -> bool:
    return run.mode == "live" and bool(run.digest) and steps.get(DECIDE) is not None


def opening_bell(run: Run, day: date) -> datetime:
    """The day's opening time, or the next trading day's if the calendar has since made it a holiday."""
    calendar = calendar_for(run, day)
    return calendar.open_of(calendar.next_day(day - timedelta(days=1)))


def calendar_for(run: Run, day: date) -> Calendar:
    """The calendar for the day's whole year, so that the same one serves many runs."""
    return Calendar(run.terms.mandate.calendar, date(day.year, 1, 1), date(day.year, 12, 31))


def deadline(run: Run, steps: StoredSteps) -> datetime:
    """The open at which the run's decision fills, or would have."""
    if (execution := steps.get(EXECUTE)) and execution.orders:
        return opening_bell(run, execution.orders[0].fill_on)
    # The record's cut-off is self-reported, so a late one must not extend the deadline for a day's forecasts.
    return opening_bell(run, run.day + timedelta(days=1))


def needs_timestamp(record: Record, run: Run, now: datetime) -> bool:
    if run.mode != "live" or not run.digest or run.digest_format == 1 or record.timestamps.get(run.digest):
        return False
    return now < deadline(run, record.steps.of(run.run_id))


def stamp_of(record: Record, run: Run, steps: StoredSteps) -> Stamp | None:
    """None unless the run is a live decision."""
    if not (run.digest and is_live_decision(run, steps)):
        return None
    token = record.timestamps.get(run.digest)
    return Stamp(_claimed_time(token) if token else None, deadline(run, steps))


def stamp(record: Record, run: Run, url: str) -> None:
    """Requests and stores a timestamp. It sends only the digest's hash and a nonce."""
    assert run.digest is not None
    for _ in range(_TRIES):
        try:
            return record.timestamps.add(run.digest, _request(url, run.digest))
        except Unreachable as error:
            reason = str(error)
    raise FundError(f"The authority gave no timestamp: {reason}. `paperfund run` tries again until the next open.")


def signed_time(token: str, message: str, roots: "Sequence[Certificate]") -> datetime:
    """The time at which the message existed, signed by an authority that chains to one of the roots."""
    from rfc3161_client import VerificationError, VerifierBuilder, decode_timestamp_response

    try:
        response = decode_timestamp_response(b64decode(token, validate=True))
        matches = response.tst_info.message_imprint.message == sha256(message.encode()).digest()
    except ValueError:
        raise Mismatch("its timestamp cannot be read") from None
    if not matches:
        raise Mismatch("its timestamp is for another digest")
    try:
        VerifierBuilder(roots=list(roots)).build().verify_message(response, message.encode())
    except (VerificationError, ValueError):
        raise Untrusted("its timestamp is forged, or is from an authority that is not trusted") from None
    return response.tst_info.gen_time


def read_roots(path: Path) -> "list[Certificate]":
    from cryptography.x509 import load_pem_x509_certificates

    try:
        return load_pem_x509_certificates(path.read_bytes())
    except ValueError:
        raise BadInput(f"{path} holds no certificate. Give --timestamp-roots the authority's, as a PEM file.") from None


@cache
def sigstore_roots() -> "list[Certificate]":
    from sigstore.models import ClientTrustConfig

    logging.getLogger("sigstore").setLevel(logging.ERROR)  # it warns of being offline, which is intended
    authorities = ClientTrustConfig.production(offline=True).trusted_root.get_timestamp_authorities()
    return [certificate for each in authorities for certificate in each.certificates(allow_expired=True)]


def _request(url: str, digest: str) -> bytes:
    from rfc3161_client import HashAlgorithm, TimestampRequestBuilder, decode_timestamp_response

    request = TimestampRequestBuilder().data(digest.encode()).hash_algorithm(HashAlgorithm.SHA256).build()
    token = exchange(url, _MAX_BYTES, _SECONDS, ("application/timestamp-query", request.as_bytes()))
    with suppress(ValueError):
        response = decode_timestamp_response(token)
        if response.status == 0 and response.signed_data.certificates:
            info = response.tst_info
            if (info.message_imprint.message, info.nonce) == (request.message_imprint.message, request.nonce):
                return token
    raise Unreachable("its answer is no timestamp of this digest")


def _claimed_time(token: str) -> datetime | None:
    from rfc3161_client import decode_timestamp_response

    try:
        return decode_timestamp_response(b64decode(token)).tst_info.gen_time
    except ValueError:
        return None
