"""Puts questions to the agent, a few at a time, and streams their progress."""

import asyncio
from collections.abc import AsyncIterator, Callable

from fastapi.sse import format_sse_event
from pydantic import BaseModel

from paperfund.ask.agent import Agent
from paperfund.ask.answers import Answer, ProgressEvent
from paperfund.ask.web.errors import Refusal, as_refusal
from paperfund.ask.web.schemas import QuestionBody

_QUIET_SECONDS = 15  # proxies hang up on a stream that says nothing for long


class Questions:
    """A question keeps its place until it ends, even if its asker hangs up: the model is still at work."""

    def __init__(self, agent: Agent, at_once: int) -> None:
        self._agent, self._at_once = agent, at_once
        self._running: set[asyncio.Task[Answer]] = set()

    async def answer(self, asked: QuestionBody, visitor: str) -> Answer:
        return await self.run(lambda: self._agent.ask(asked.question, asked.conversation, visitor=visitor))

    async def run(self, work: Callable[[], Answer]) -> Answer:
        return await asyncio.shield(self._start(work))

    def stream(self, asked: QuestionBody, visitor: str) -> AsyncIterator[bytes]:
        """Starts at once, so that a refusal can still have its own status."""
        loop, steps = asyncio.get_running_loop(), asyncio.Queue[ProgressEvent | None]()

        def hand_over(step: ProgressEvent) -> None:
            loop.call_soon_threadsafe(steps.put_nowait, step)

        task = self._start(lambda: self._agent.ask(asked.question, asked.conversation, hand_over, visitor))
        task.add_done_callback(lambda _: steps.put_nowait(None))
        return _events(steps, task)

    def _start(self, work: Callable[[], Answer]) -> asyncio.Task[Answer]:
        if len(self._running) >= self._at_once:
            message = f"The server is at its limit of questions at once ({self._at_once}). Try again in a moment."
            raise Refusal(429, "busy", message, {"Retry-After": "2"})
        task = asyncio.create_task(asyncio.to_thread(work))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task


async def _events(steps: asyncio.Queue[ProgressEvent | None], task: asyncio.Task[Answer]) -> AsyncIterator[bytes]:
    while True:
        try:
            step = await asyncio.wait_for(steps.get(), _QUIET_SECONDS)
        except TimeoutError:
            yield format_sse_event(comment="working")
            continue
        if step is None:
            break
        yield _event("step", step)
    yield _event("error", as_refusal(error).problem) if (error := task.exception()) else _event("answer", task.result())


def _event(name: str, data: BaseModel) -> bytes:
    return format_sse_event(event=name, data_str=data.model_dump_json())
