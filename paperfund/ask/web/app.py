"""The routes."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.sse import EventSourceResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from paperfund.ask.agent import Agent
from paperfund.ask.answers import Answer
from paperfund.ask.web import monitoring
from paperfund.ask.web.access import Access
from paperfund.ask.web.conversations import Visitor, conversation_routes
from paperfund.ask.web.errors import ErrorBody, respond
from paperfund.ask.web.forms import form_routes
from paperfund.ask.web.questions import Questions
from paperfund.ask.web.request_limits import Guard, RequestLimits
from paperfund.ask.web.schemas import About, Confirmation, CostReport, Health, QuestionBody, Rating, Ratings

_PAGE = Path(__file__).with_name("static") / "chat.html"
_PROMETHEUS = "text/plain; version=0.0.4"


def create_app(agent: Agent, access: Access, limits: RequestLimits) -> FastAPI:
    app = FastAPI(
        title="paperfund",
        summary="Questions about a paper fund or a portfolio, with every figure checked.",
        version=version("paperfund"),
        docs_url=None,  # both of FastAPI's pages load their scripts from a CDN
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"default": {"model": ErrorBody, "description": "An error"}},
        exception_handlers={HTTPException: respond, RequestValidationError: respond},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guard, access=access, limits=limits)
    app.mount("/static", StaticFiles(packages=[("paperfund.ask.web", "static"), ("paperfund.site", "static")]))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE)

    @app.get("/health")
    async def health() -> Health:
        """The server is up. It needs no token, and so says no more."""
        return Health()

    # This only puts the token into the OpenAPI document. The guard checks it.
    token = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    questions = Questions(agent, limits.questions_at_once)
    for routes in (
        _asking(agent, questions),
        form_routes(agent, questions),
        conversation_routes(agent),
        _reporting(agent),
    ):
        app.include_router(routes, dependencies=token)
    return app


def _asking(agent: Agent, questions: Questions) -> APIRouter:
    routes = APIRouter()

    @routes.post("/chat")
    async def chat(asked: QuestionBody, visitor: Visitor = "") -> Answer:
        """A question's checked answer."""
        return await questions.answer(asked, visitor)

    @routes.post("/chat/stream", responses={200: {"content": {"text/event-stream": {}}}}, response_class=Response)
    async def chat_stream(asked: QuestionBody, visitor: Visitor = "") -> EventSourceResponse:
        """Server-sent events: a `step` as each is taken, and then one `answer`, as from /chat, or one `error`."""
        return EventSourceResponse(questions.stream(asked, visitor), headers={"X-Accel-Buffering": "no"})

    @routes.post("/proposals/{proposal_id}/confirm")
    def confirm(proposal_id: str) -> Confirmation:
        """Carries out an answer's proposal, once. Call it only on the user's own word."""
        return Confirmation(message=agent.confirm(proposal_id, confirmed=True))

    @routes.post("/proposals/{proposal_id}/decline")
    def decline(proposal_id: str) -> Confirmation:
        """Drops a proposal for good."""
        return Confirmation(message=agent.confirm(proposal_id, confirmed=False))

    @routes.post("/feedback")
    def rate(rating: Rating) -> Ratings:
        """Thumbs up or down for an answer, in place of any earlier. Gives the new summary."""
        agent.rate(rating.trace_id, rating.helpful, rating.comment)
        return monitoring.ratings(agent)

    return routes


def _reporting(agent: Agent) -> APIRouter:
    routes = APIRouter()

    @routes.get("/about")
    def about() -> About:
        """What can be asked, and who answers."""
        return monitoring.describe(agent)

    @routes.get("/feedback")
    def ratings() -> Ratings:
        """The thumbs so far."""
        return monitoring.ratings(agent)

    @routes.get("/costs")
    def costs() -> CostReport:
        """What questions have cost. A fund's own runs are not in it."""
        return monitoring.spending(agent)

    @routes.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> PlainTextResponse:
        """In Prometheus's text format."""
        return PlainTextResponse(monitoring.prometheus_text(agent), media_type=_PROMETHEUS)

    return routes
