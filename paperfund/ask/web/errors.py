"""Every error as JSON: a code for programs, and for people the cause and the cure."""

import logging
from collections.abc import Mapping

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from paperfund.ask.forms.problems import FormError
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.validation import explain
from paperfund.gateway.errors import ModelError, ModelSetupError

_NOT_JSON = "The body is not a JSON object. Send one, with Content-Type: application/json."
_ROUTING = {
    404: ("not_found", "There is no such route. /openapi.json lists them."),
    405: ("wrong_method", "This route does not take that method. /openapi.json lists those that it does."),
}

_log = logging.getLogger(__name__)


class ErrorBody(BaseModel):
    error: str = Field(description="A code that does not change")
    message: str = Field(description="The cause and the cure")


class FormErrorBody(ErrorBody):
    fields: dict[str, str] = Field(description="A message for each field at fault, by its name")


class Refusal(HTTPException):
    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.problem = ErrorBody(error=code, message=message)

    def response(self) -> JSONResponse:
        return JSONResponse(self.problem.model_dump(), self.status_code, self.headers)


def as_refusal(error: BaseException) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException():
            code, message = _ROUTING.get(error.status_code, ("bad_input", _NOT_JSON))
            return Refusal(error.status_code, code, message, error.headers)
        case RequestValidationError():
            return Refusal(400, "bad_input", _by_field(error))
        case FormError():
            refusal = Refusal(400, "bad_input", str(error))
            refusal.problem = FormErrorBody(error="bad_input", message=str(error), fields=error.fields)
            return refusal
        case BadInput():
            return Refusal(400, "bad_input", str(error))
        case FundError() | ModelError() | ModelSetupError():
            return Refusal(500, "failed", str(error))
    _log.debug("A request failed.", exc_info=error)
    message = f"An unexpected {type(error).__name__} stopped the request. Serve with --debug to see where."
    return Refusal(500, "failed", message)


async def respond(_: Request, error: Exception) -> JSONResponse:
    return as_refusal(error).response()


def _by_field(invalid: RequestValidationError) -> str:
    if not all(len(problem["loc"]) > 1 and isinstance(problem["loc"][-1], str) for problem in invalid.errors()):
        return _NOT_JSON
    return explain(invalid.errors(), lambda location: ascii(str(location[-1])[:40]))
