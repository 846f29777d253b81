"""A gateway that plays back recorded replies in place of calling a model."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

from paperfund.fund.decisions.meeting import RECORDING
from paperfund.gateway.calls import AttemptOutcome, AuthoredReply, CallKey, Prompt, ReplyT, Usage
from paperfund.gateway.errors import ModelError
from paperfund.gateway.gateway import Gateway
from paperfund.gateway.output_schema import OutputSchema


class Playback(Gateway):
    def check(self) -> None:
        """It needs no key or price."""

    def load_clients(self, roles: Iterable[str]) -> None:
        """It needs no library."""

    def fits(self, role: str, prompt: Prompt, schema: OutputSchema[ReplyT]) -> bool:
        return True

    def ask(
        self, key: CallKey, prompt: Prompt, schema: OutputSchema[ReplyT], after: Sequence[str] = ()
    ) -> AuthoredReply[ReplyT]:
        if (reply := _replies().get(key)) is None:
            raise ModelError(
                f"The recording has no such {key.role} reply for {key.scope}. Use the demo as it was made."
            )
        if not self._log.accepted(key):  # logged with no tokens or cost, since neither was measured
            attempt = self._log.reserve(key, RECORDING, "", 0)
            self._log.settle(key, attempt, AttemptOutcome("accepted", reply, "", Usage(), 0, 0))
        return AuthoredReply(schema.parse(reply), RECORDING)


@cache
def _replies() -> dict[CallKey, str]:
    lines = files("paperfund.ops.demo_data").joinpath("replies.jsonl").read_text(encoding="utf-8").splitlines()
    rows = map(json.loads, lines)
    return {CallKey(row["scope"], row["role"], row["round"], row["purpose"]): row["reply"] for row in rows}
