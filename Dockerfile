# The full image has a compiler, for dependencies that ship no wheel.
FROM python:3.13 AS build
RUN pip install --no-cache-dir --only-binary :all: uv==0.13.15 && uv venv /opt/paperfund
# Compiled now, since the user that runs it cannot write there.
ENV VIRTUAL_ENV=/opt/paperfund UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src
COPY pyproject.toml requirements.lock ./
ARG EXTRA=""
RUN uv pip install --require-hashes --requirements pyproject.toml --constraints requirements.lock ${EXTRA:+--extra $EXTRA}
COPY README.md LICENSE ./
COPY paperfund paperfund
RUN uv pip install --no-deps --build-constraints requirements.lock .

FROM python:3.13-slim
RUN useradd --create-home --uid 1000 paperfund
# The link puts the site in a volume of its own, so that its server needs no access to the fund's.
RUN mkdir /fund /site && ln -s /site/public /fund/public
RUN chown --no-dereference paperfund: /fund /fund/public /site
COPY --from=build /opt/paperfund /opt/paperfund
ENV PATH=/opt/paperfund/bin:$PATH PYTHONUNBUFFERED=1 XDG_CACHE_HOME=/fund/.cache
USER 1000:1000
WORKDIR /fund
CMD ["paperfund", "schedule"]
