import json
import math
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from paperfund.gateway.output_schema import OutputSchema


class Item(BaseModel):
    name: str = Field(description="Which one.")
    weight: float = 0


class Basket(BaseModel):
    title: str = Field(max_length=20)
    kind: Literal["basket"] = "basket"
    items: list[Item] = []
    best: Item | None = None


SHAPE = OutputSchema(Basket, {"name": ["a", "b", "a"]})
BASKET = '{"title": "t {x}", "items": [{"name": "a"}]}'


def test_the_schema_is_strict_and_flat_with_choices_at_every_depth():
    item = {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "Which one.", "enum": ["a", "b"]},
            "weight": {"type": "number"},
        },
        "required": ["name", "weight"],
        "additionalProperties": False,
    }
    assert SHAPE.schema() == {
        "type": "object",
        "properties": {
            "title": {"type": "string", "description": "(maxLength 20)"},
            "kind": {"type": "string", "enum": ["basket"]},
            "items": {"type": "array", "items": item},
            "best": {"anyOf": [item, {"type": "null"}]},
        },
        "required": ["title", "kind", "items", "best"],
        "additionalProperties": False,
    }


def test_no_choices_make_no_enum_since_an_empty_one_is_refused():
    assert "enum" not in OutputSchema(Item, {"name": []}).schema()["properties"]["name"]


def test_a_free_form_object_is_refused_since_it_could_only_come_back_empty():
    class Weights(BaseModel):
        by_name: dict[str, float]

    with pytest.raises(TypeError, match="by_name"):
        OutputSchema(Weights).schema()


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "```json\n%s\n```",
        "Given {a.return_20d}, here it is: %s. Anything else?",
        '<think>Maybe {"title": "draft"}?</think>\n%s',
        'Maybe {"title": "draft"}?</think>%s',
        'The schema was {"type": "object"}, so: %s',
        "\ufeff%s",
    ],
)
def test_json_is_found_inside_its_wrapping(wrapping):
    assert SHAPE.parse(wrapping % BASKET) == Basket(title="t {x}", items=[Item(name="a")])


@pytest.mark.parametrize("title", ["</think>", "```", "two\nlines"])
def test_strings_may_hold_anything(title):
    assert SHAPE.parse(f'{{"title": "{title}"}}').title == title


def test_choices_and_nan_are_left_to_the_caller():
    [item] = SHAPE.parse('{"title": "", "items": [{"name": "zzz", "weight": NaN}]}').items
    assert item.name == "zzz"
    assert math.isnan(item.weight)


@pytest.mark.parametrize("surrogate", ["\ud800", "\\ud800"], ids=["raw", "escaped"])
def test_lone_surrogates_are_replaced(surrogate):
    assert SHAPE.parse(f'{{"title": "{surrogate}"}}').title == "?"


REFUSED = {
    "empty": ("", "no JSON object"),
    "only a draft": (f"<think>{BASKET}", "no JSON object"),
    "a piece of a broken reply": (f'{{"items": [oops, {BASKET}', "not valid JSON"),
    "wrong type": ('{"title": 3}', "title = 3 is not allowed: it should be a valid string"),
    "many problems": (json.dumps({"items": [{}] * 1000}), "title is missing"),
    "deep": ('{"a":' * 100_000, "nested too deeply"),
    "deep and whole": ('{"a":' * 500 + "1" + "}" * 500, "recursion"),
    "huge number": ('{"title": ' + "9" * 100_000 + "}", "not valid JSON"),
    "braces": ("{" * 500_000, "no JSON object"),
    "many objects": ("{}" * 500_000, "title is missing"),
}


@pytest.mark.parametrize(("text", "reason"), REFUSED.values(), ids=REFUSED)
def test_anything_else_is_refused_with_a_short_reason(text, reason):
    with pytest.raises(ValueError, match=reason) as raised:
        SHAPE.parse(text)
    assert len(str(raised.value)) < 300


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(BASKET)), st.integers(0, 5), st.text(st.characters(exclude_categories=())))
def test_a_damaged_reply_is_refused_or_can_be_stored(position, lost, noise):
    try:
        stored = SHAPE.parse(BASKET[:position] + noise + BASKET[position + lost :]).model_dump_json()
    except ValueError as error:
        stored = str(error)
    assert stored.encode().startswith((b'{"title":', b"the reply"))
