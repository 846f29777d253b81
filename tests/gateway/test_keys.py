"""Keys go to their provider, and nowhere else."""

import traceback

import pytest

from paperfund.gateway.calls import Prompt
from paperfund.gateway.errors import ModelError
from paperfund.gateway.models import Model
from paperfund.gateway.redaction import Redactor
from tests.support.model_server import Reply

PLANTED = "sk-planted-0123456789abcdefghijklmnop"
SECRETS = dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OLLAMA_API_KEY"), PLANTED)


def test_the_key_is_sent_in_a_header(rig, server, provider):
    rig.ask(rig.model(provider), secrets=SECRETS)
    assert {PLANTED, f"Bearer {PLANTED}"} & set(server.requests[0].headers.values())


def test_a_model_can_name_its_own_key(rig, server):
    rig.ask(rig.model(api_key_env="MINE"), secrets=SECRETS | {"MINE": "my-own-key\n"})
    assert {"my-own-key", "Bearer my-own-key"} & set(server.requests[0].headers.values())


@pytest.mark.parametrize("family", ["anthropic", "openai"])
def test_keys_come_only_from_secrets(rig, server, family, monkeypatch):
    for variable in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, PLANTED)
    rig.ask(rig.model(family))
    assert PLANTED not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    "echo",
    [
        Reply(f"Incorrect key: {PLANTED}", 401),
        Reply("x" * 285 + PLANTED, 500),
        Reply(raw_body=f"<p>{PLANTED}</p>"),
        Reply(raw_body=f'{{"content": "{PLANTED}{"x" * 200}", "choices": "{PLANTED}{"x" * 200}"}}'),
        Reply(f"Your key is {PLANTED}"),
    ],
)
def test_an_echoed_key_is_neither_stored_nor_raised(rig, provider, echo, capfd, caplog, recwarn):
    rig.script(echo)
    with pytest.raises(ModelError) as raised:
        rig.ask(rig.model(provider), secrets=SECRETS, retries=0)
    seen = [*traceback.format_exception(raised.value), *capfd.readouterr(), caplog.text, rig.log.attempts]
    assert PLANTED[:12] not in str(seen + [warning.message for warning in recwarn])


def test_a_key_in_a_prompt_or_an_accepted_reply_is_removed(rig, server):
    rig.script({"colour": PLANTED, "score": 1})
    answer = rig.ask(prompt=Prompt(PLANTED, PLANTED), secrets=SECRETS)
    assert answer.value.colour == "[redacted]"
    assert PLANTED not in str(rig.log.attempts) + server.requests[0].text


def test_stored_text_is_valid_unicode_and_errors_hold_no_control_codes(rig):
    rig.script(Reply("\x1b[2Jwiped\n\ud800", 500), '{"colour": "\ud800", "score": 1}')
    assert rig.ask(prompt=Prompt("\udfff", "Pick one.")).value.colour == "?"
    assert rig.log.outcomes[0].problem.isprintable()
    assert rig.log.outcomes[1].reply.isascii()


def test_only_what_could_be_a_key_is_removed():
    secrets = {
        "HOME": "/home/somebody",
        "OPENAI_API_KEY": "none",
        "GITHUB_TOKEN": "token/with+marks",
        "AWS_SECRET_ACCESS_KEY": "token/with+marks-and-more",
        "MINE": "oddly-named",
    }
    redactor = Redactor(secrets, [Model("a/b", "http://me:password1@server", api_key_env="MINE")])
    assert redactor.clean("/home/somebody has none") == "/home/somebody has none"
    for key in ("token%2Fwith%2Bmarks", "token/with+marks-and-more", "oddly-named", "password1"):
        assert redactor.clean(key) == "[redacted]"
