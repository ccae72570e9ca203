"""whichroom ros"""

import os
from importlib.resources import files
from typing import Any

import click

from whichroom.cli.options import field_of_view_option, recognizer_options
from whichroom.cli.output import say
from whichroom.errors import UsageError


@click.command("ros", context_settings={"ignore_unknown_options": True})
@recognizer_options
@field_of_view_option
@click.option("--map", metavar="FILE.geojson", help="The map to load if it exists, add to, and save.")
@click.option("--namespace", default="", help="The node's namespace.")
@click.option("--launch-file", is_flag=True, help="Print the path of the launch file, and exit.")
@click.argument("ros_arguments", nargs=-1, type=click.UNPROCESSED, metavar="[--ros-args ...]")
def command(ros_arguments: tuple[str, ...], namespace: str, launch_file: bool, **defaults: Any) -> None:
    """Run the ROS 2 node. Each option is also a ROS parameter of the same name."""
    if launch_file:
        say(str(files("whichroom.ros") / "whichroom.launch.xml"))
        return
    if ros_arguments and ros_arguments[0] != "--ros-args":
        raise UsageError(f"unexpected {ros_arguments[0]!r}; ROS's own arguments go after --ros-args")
    try:
        from whichroom.ros.node import run
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{error.name} is missing: source ROS 2's setup.bash, and install whichroom for its Python"
        ) from error
    # The launch file always passes --bundle, and an empty one must not hide the variable.
    defaults["bundle"] = defaults["bundle"] or os.environ.get("WHICHROOM_BUNDLE")
    run(ros_arguments, namespace, defaults)
