"""The command that `ros2 launch` makes of our launch file. It has no wheel, so its rule is followed here.

It splits each piece of text between substitutions as a shell would, and only then puts the values in.
"""

import re
import shlex
from importlib.resources import files
from xml.etree import ElementTree


def launch_command(**given):
    launch = ElementTree.parse(files("whichroom.ros") / "whichroom.launch.xml")
    values = {argument.get("name"): argument.get("default") for argument in launch.findall("arg")}
    assert given.keys() <= values.keys()
    words = [""]
    for index, piece in enumerate(re.split(r"\$\(var (\w+)\)", launch.find("executable").get("cmd"))):
        if index % 2:
            words[-1] += given.get(piece, values[piece])
        elif piece:
            first, *rest = shlex.split(piece)
            words += [""] * piece[0].isspace()
            words[-1] += first
            words += rest + [""] * piece[-1].isspace()
    return words
