"""whichroom serve"""

import socket

import click

from whichroom.cli.options import with_recognizer
from whichroom.cli.output import note
from whichroom.errors import UsageError, WhichroomError
from whichroom.recognizer import Recognizer

FILE = click.Path(exists=True, dir_okay=False)
# How many connections are accepted in one go, before any can be closed.
BACKLOG = 256


@click.command("serve")
@with_recognizer
@click.option("--host", default="127.0.0.1", help="Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000)
@click.option(
    "--token", envvar="WHICHROOM_TOKEN", show_envvar=True, help="What clients must send as a bearer token."
)
@click.option("--certificate", type=FILE, help="Serve HTTPS, which a phone needs for a live camera.")
@click.option("--key", type=FILE, help="The certificate's private key.")
def command(
    recognizer: Recognizer, host: str, port: int, token: str | None, certificate: str | None, key: str | None
) -> None:
    """Serve the web page and the HTTP API."""
    import uvicorn

    from whichroom.web.app import create_app
    from whichroom.web.connections import ImpatientProtocol
    from whichroom.web.guards import is_loopback

    if not token and not is_loopback(host):
        raise UsageError(f"serving on {host!r} needs a token: set WHICHROOM_TOKEN, or pass --token")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
        config = uvicorn.Config(
            create_app(recognizer, token),
            log_level="error",
            ssl_certfile=certificate,
            ssl_keyfile=key,
            http=ImpatientProtocol,
            backlog=BACKLOG,
        )
        config.load()
    except OSError as error:
        raise WhichroomError(f"cannot serve on {host} port {port}: {error}") from error
    # Small replies would otherwise wait for the client's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    note(f"Serving on {'https' if certificate else 'http'}://{address}")
    uvicorn.Server(config).run([listener])
