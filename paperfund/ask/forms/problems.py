"""What is wrong with a filled form, in the words of its labels and by the field that it concerns."""

import re
from collections.abc import Mapping

from pydantic import ValidationError

from paperfund.ask.forms.fields import Form
from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain

# A name of one word is also plain English, so it counts only where a message asks for it.
_NAME = re.compile(
    r"\b[A-Za-z]+(?:_[a-z]+)+\b|^[A-Za-z]+(?= is needed)"
    r"|(?:(?<=\b[Gg]ive )|(?<=\bneeds ))[a-z]+\b|(?<= as )[a-z]+(?=[,.])|(?<=\bthat )name\b"
)
_PLAINER = {
    "int_parsing": "{} should be a whole number.",
    "decimal_parsing": "{} should be a number.",
    "string_pattern_mismatch": "{} has characters that it cannot take, or too many.",
}


class FormError(BadInput):
    def __init__(self, message: str, fields: Mapping[str, str]) -> None:
        super().__init__(message)
        self.fields = dict(fields)  # a message for each field at fault


def invalid_inputs(form: Form, invalid: ValidationError) -> FormError:
    labels, messages, fields = {field.name: field.label for field in form.fields}, [], dict[str, str]()
    for problem in invalid.errors():
        if not problem["loc"]:
            return refused(form, explain([problem]))
        name = str(problem["loc"][0])
        # A field that the form lacks is not named, since its name is the caller's text.
        message = explain([problem], lambda location: labels.get(str(location[0]), ""))
        messages.append(_PLAINER.get(problem["type"], "").format(labels.get(name)) or message)
        if name in labels:
            fields.setdefault(name, messages[-1])
    return FormError(" ".join(dict.fromkeys(messages)), fields)


def refused(form: Form, message: str) -> FormError:
    """For a check across fields, or a calculator's own refusal. It goes beside the first field that it names."""
    labels, named = {field.name: field.label for field in form.fields}, []

    def labelled(found: re.Match[str]) -> str:
        if (name := found[0].lower()) not in labels:
            return found[0]
        named.append(name)
        return f"“{labels[name]}”"

    worded = _NAME.sub(labelled, message)
    return FormError(worded, dict.fromkeys(named[:1], worded))
