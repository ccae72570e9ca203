"""The HTTP service beside the library, and under overload."""

import asyncio
import re
import time
from pathlib import Path

import numpy as np

from benchmarks.common import percent, seconds, table
from tools.data import photos
from tools.processes import served
from whichroom import Recognizer

CLIENTS, OVERLOAD, OVERLOAD_SECONDS = 16, 10, 8


async def post(port, body):
    """A bare client, since it shares the cores with the server. Returns the status and the seconds taken."""
    start = time.perf_counter()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(
        b"POST /classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    )
    status = int((await reader.readuntil(b"}")).split()[1])
    writer.close()
    return status, time.perf_counter() - start


async def steady(port, bodies):
    async def client(own):
        for body in own:
            assert (await post(port, body))[0] == 200

    await asyncio.gather(*(client(bodies[start::CLIENTS]) for start in range(CLIENTS)))


async def flood(port, bodies, rate):
    start, calls = time.perf_counter(), []
    for number in range(int(rate * OVERLOAD_SECONDS)):
        await asyncio.sleep(max(start + number / rate - time.perf_counter(), 0))
        calls.append(asyncio.create_task(post(port, bodies[number % len(bodies)])))
    return await asyncio.gather(*calls)


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1000


def report():
    bodies = [path.read_bytes() for path in photos("home/test")]
    recognizer = Recognizer("home")
    list(recognizer.classify_many(bodies[:50]))
    library = len(bodies) / seconds(lambda: list(recognizer.classify_many(bodies)))
    with served("-e", "home") as (url, pid):
        port = int(url.rpartition(":")[2])
        rate = len(bodies) / seconds(lambda: asyncio.run(steady(port, bodies)))
        calm = peak_megabytes(pid)
        replies = asyncio.run(flood(port, bodies, OVERLOAD * rate))
        after = len(bodies) / seconds(lambda: asyncio.run(steady(port, bodies)))
        refusals = [1000 * took for status, took in replies if status == 503]
        assert {status for status, _ in replies} == {200, 503}
        rows = [
            (
                f"{CLIENTS} clients: % of the library's rate",
                "≥ 85",
                f"{percent(rate / library)} ({rate:.1f} photos a second)",
            ),
            (
                "overload: ms to refuse, median and 99th percentile",
                "quick",
                f"{np.median(refusals):.0f}, {np.quantile(refusals, 0.99):.0f}",
            ),
            ("overload: peak MB before and after", "bounded", f"{calm}, {peak_megabytes(pid)}"),
            ("straight after it: % of the library's rate", "recovers", percent(after / library)),
        ]
    yield table(["", "target", "measured"], rows)
