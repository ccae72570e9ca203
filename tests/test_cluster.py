import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet


def workers():
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (
                b"Map(Worker)" in (entry / "cmdline").read_bytes()
                and (entry / "ns/net").readlink() != Path("/proc/self/ns/net").readlink()
            ):
                yield int(entry.name)
        except OSError:
            continue


def test_a_killed_worker_loses_and_doubles_nothing(labelled, without_network, kitchen, tmp_path):
    folder = labelled(
        tmp_path / "in", {name: (f"home/train/{name}", 50) for name in ("kitchen", "bedroom", "bathroom")}
    )
    (folder / "broken.jpg").write_text("words")
    output = tmp_path / "out"
    command = [
        *without_network,
        sys.executable,
        "-m",
        "whichroom",
        "cluster",
        f"file://{folder}",
        "-o",
        output,
        "-e",
        "home",
    ]
    with subprocess.Popen(command) as job:
        while job.poll() is None and len(list(output.glob("part-*"))) < 2:
            time.sleep(0.02)
        os.kill(next(workers()), signal.SIGKILL)
        assert len(list(output.glob("part-*"))) < 15 and job.wait(300) == 1
    rows = pyarrow.parquet.read_table(output).to_pylist()
    assert sorted(row["source"] for row in rows) == sorted(f"file://{path}" for path in folder.rglob("*.jpg"))
    assert [Path(row["source"]).name for row in rows if row["error"]] == ["broken.jpg"]
    assert sum(row["scene"] == Path(row["source"]).parent.name for row in rows) > 135

    (folder / "new.jpg").write_bytes(kitchen.read_bytes())
    assert (
        subprocess.check_output(command, text=True).strip() == "1 classified, 0 unreadable, 151 already done"
    )
    assert pyarrow.parquet.read_table(output).num_rows == 152
    assert "other options" in subprocess.run([*command, "--top", "2"], capture_output=True, text=True).stderr
