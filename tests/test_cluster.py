import json
import os
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet
import pytest

from whichroom import Recognizer


def workers(job):
    """Those in the job's own network namespace, which no other run shares."""
    own = Path(f"/proc/{job.pid}/ns/net").readlink()
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"Map(Worker)" in (entry / "cmdline").read_bytes() and (entry / "ns/net").readlink() == own:
                yield int(entry.name)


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
        os.kill(next(workers(job)), signal.SIGKILL)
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


def test_a_rerun_through_a_ray_client_retries_storage_errors(without_network, kitchen, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/broken.jpg").write_text("words")
    (tmp_path / "in/away.jpg").symlink_to(tmp_path / "disk.jpg")
    for name in ("home", "hotel"):
        site = {"properties": {"environment": name}, "geometry": {"type": "Point", "coordinates": [2, 1]}}
        (tmp_path / f"{name}.json").write_text(json.dumps(site))
    script = f"""
        # Under `uv run`, the head would take its own folder for each client's project.
        RAY_ENABLE_UV_RUN_RUNTIME_ENV=0 ray start --head --block --node-ip-address 127.0.0.1 \\
            --include-dashboard false --disable-usage-stats --ray-client-server-port 10001 >head.log 2>&1 &
        trap "kill $!; wait" EXIT
        until grep -q "runtime started" head.log; do
            kill -0 $! || exec cat head.log
            sleep 0.2
        done
        job="whichroom cluster in -o out --address ray://127.0.0.1:10001 --sites"
        $job home.json
        cp "{kitchen}" disk.jpg
        $job home.json
        $job hotel.json
    """
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONUNBUFFERED": "1",
        # From release 2.61, a cluster does not start without one.
        "RAY_AUTH_TOKEN": secrets.token_hex(),
    }
    done = subprocess.run(
        [*without_network, "sh", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    tallies = ["0 classified, 2 unreadable, 0 already done", "1 classified, 0 unreadable, 1 already done"]
    assert done.stdout.splitlines() == tallies and "other options" in done.stderr, done.stderr
    rows = pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
    assert sorted((Path(row["source"]).name, row["scene"]) for row in rows) == [
        ("away.jpg", "kitchen"),
        ("broken.jpg", None),
    ]


def test_workers_are_sent_both_encoders(labelled, without_network, tmp_path):
    folder = labelled(tmp_path / "in", {"class": ("school/train/classroom", 6)})
    expected = list(Recognizer(encoder="large").classify_many(folder))
    command = [*without_network, sys.executable, "-m", "whichroom", "cluster", folder, "-o", tmp_path / "out"]
    subprocess.run([*command, "--encoder", "large"], check=True)
    rows = {row["source"]: row for row in pyarrow.parquet.read_table(tmp_path / "out").to_pylist()}
    for result in expected:
        assert rows[result.source]["confidence"] == pytest.approx(result.confidence, abs=1e-3)
    assert "other options" in subprocess.run(command, capture_output=True, text=True).stderr
