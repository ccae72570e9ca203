"""Make an encoder's fitted files: python -m tools.fit ENCODER [STEP...]"""

import importlib

import click

from whichroom.encoder.encoders import ENCODERS

# Each may need the files of those before it.
STEPS = ("activations", "scenes", "calibration", "thresholds", "objects", "way_up", "doors")


@click.command()
@click.argument("name", type=click.Choice(list(ENCODERS)))
@click.argument("steps", nargs=-1, type=click.Choice(STEPS))
@click.option("--sparing", is_flag=True, help="Encode about half as many pictures, for a slow encoder.")
def main(name, steps, sparing):
    """Run the steps, or all of them."""
    encoder = ENCODERS[name]
    encoder.fitted("").mkdir(exist_ok=True)
    for step in STEPS:
        if step in steps or not steps:
            print(f"{name}: {step}", flush=True)
            importlib.import_module(f"tools.fit.{step}").fit(encoder, sparing)


main()
