"""An agent that times model calls through the gateway, and straight to the URL that it is given."""

import http.client
import json
import os
import sys
import time
from collections.abc import Callable

from rig import medians


def sampler(url: str, size: int) -> Callable[[], float]:
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    # As in a real conversation, the text is source code in small blocks, with many escapes.
    block = {"type": "text", "text": '    total = compute("a name", values[index]) + 1\n' * 9}
    messages = [{"role": "user", "content": [block, block]}] * size
    body = json.dumps({"model": "instant", "max_tokens": 10, "messages": messages}).encode()
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "content-type": "application/json"}

    def sample() -> float:
        start = time.perf_counter()
        connection.request("POST", "/v1/messages", body, headers)
        reply = connection.getresponse()
        first_byte = time.perf_counter() - start
        assert (reply.status, bool(reply.read())) == (200, True)
        return first_byte

    return sample


for kilobytes in (1, 100, 400):
    urls = os.environ["ANTHROPIC_BASE_URL"], sys.argv[1]
    print(json.dumps([kilobytes, *medians(200, *(sampler(url, kilobytes) for url in urls))]))
