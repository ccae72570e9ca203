"""Real processes, for tests and benchmarks."""

import subprocess
import sys
from contextlib import contextmanager

# A command prefix that leaves a process loopback and no other network.
LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@contextmanager
def served(*options):
    """`whichroom serve` on a free loopback port. Yields its URL and its process id."""
    command = [sys.executable, "-m", "whichroom", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.split()[-1] for line in process.stderr if line.startswith("Serving")), process.pid
        finally:
            process.terminate()
