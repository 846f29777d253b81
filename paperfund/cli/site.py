"""`paperfund site`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, FundOrLeague
from paperfund.cli.output.terminal import complain, say
from paperfund.fund.errors import BadInput


def site(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to build it.", show_default="public")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve it on this machine, until Ctrl-C.")] = False,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port for --serve.")] = 8000,
    fund: FundOrLeague = HERE,
) -> None:
    """Build the fund's static site."""
    from paperfund.settings.league import SETTINGS_FILE, members_of
    from paperfund.settings.loader import load_settings
    from paperfund.settings.sections import PublishSection
    from paperfund.site.build import build_league_site, build_site
    from paperfund.stores.fund.record import read_record

    # A restored record has no settings, and needs none.
    publish = (
        load_settings(fund, allow_model_errors=True).file.publish
        if (fund / SETTINGS_FILE).is_file()
        else PublishSection()
    )
    folder = out or fund / (publish.site or "public")
    if members_of(fund):
        front_page = build_league_site(fund, folder, publish, complain)
    else:
        with read_record(fund) as record:
            front_page = build_site(record, folder, publish)
    say(f"Open {front_page.resolve().as_uri()}")
    if serve:
        _serve(front_page.parent, port)


def _serve(folder: Path, port: int) -> None:
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(SimpleHTTPRequestHandler, directory=folder))
    except OSError as error:
        raise BadInput(f"Cannot serve on port {port}: {error.strerror}. Choose another with --port.") from None
    with server, suppress(KeyboardInterrupt):
        say(f"Serving it at http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
        server.serve_forever()
