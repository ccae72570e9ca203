"""whichroom scenes"""

import textwrap

import click

from whichroom.cli.options import json_option, with_recognizer
from whichroom.cli.output import say, say_json
from whichroom.recognizer import Recognizer, engine_of
from whichroom.taxonomy.catalogue import environments


@click.command("scenes")
@with_recognizer
@json_option
def command(recognizer: Recognizer, as_json: bool) -> None:
    """List the environments and their scenes, or the candidates that the options pick."""
    given = click.get_current_context().params
    if any(given[name] for name in ("environment", "scenes", "sites", "model", "bundle")):
        for scene in engine_of(recognizer).pipeline_at(None).candidates.scenes:
            if as_json:
                say_json(
                    {
                        "scene": scene.id,
                        "aliases": scene.aliases,
                        "places365": scene.places365,
                        "descriptions": scene.descriptions,
                    }
                )
            else:
                say(f"{scene.id:<22} {', '.join(scene.aliases)}".rstrip())
        return
    for environment in environments().values():
        ids = [scene.id for scene in environment.scenes]
        if as_json:
            say_json({"environment": environment.id, "scenes": ids})
        else:
            for line in textwrap.wrap(
                " ".join(ids), 100, initial_indent=f"{environment.id:<10}", subsequent_indent=" " * 10
            ):
                say(line)
