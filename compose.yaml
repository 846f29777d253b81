# Runs a fund or league after each close, and serves its site. Create the fund first: see docs/scheduling.md.
name: paperfund

x-common: &common
  build:
    context: .
    args:
      EXTRA: "" # minilm, for that embedder
  init: true
  restart: unless-stopped
  cap_drop: [ALL]

services:
  fund:
    <<: *common
    command: [paperfund, schedule]
    stop_grace_period: 2m # a run saves its place before it stops, and Docker would kill it after 10 s
    volumes:
      - fund:/fund
      - site:/site

  site:
    <<: *common
    command: [python, -m, http.server, "8000", --bind, 0.0.0.0, --directory, /site/public]
    read_only: true
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - site:/site:ro # the folder above the site, since each build replaces the site's own

volumes:
  fund:
  site:
