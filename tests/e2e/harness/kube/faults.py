"""What can go wrong with the stream of an exec."""

import random
import threading
from dataclasses import dataclass
from enum import Enum

Way = Enum("Way", "DOWN UP")  # Down is to the pod.

# CUT drops the connection. SUCCESS ends it in good order, with that status. CORRUPT changes one byte.
Harm = Enum("Harm", "CUT SUCCESS CORRUPT")


@dataclass
class Fault:
    harm: Harm
    way: Way
    after: int  # The bytes that pass unharmed.
    has_struck: bool = False


def seeded_cuts(seed, largest=2**18):
    """For `Cluster.fault_for`. Spares a container's every third stream, and cuts the others."""
    chance, lock, counts = random.Random(seed), threading.Lock(), {}

    def fault_for(stream):
        with lock:
            count = counts[stream.container] = counts.get(stream.container, 0) + 1
            # Each order of magnitude is as likely as the others, so greetings are cut as often as files.
            fault = Fault(chance.choice([Harm.CUT, Harm.SUCCESS]), chance.choice(list(Way)),
                          int(largest ** chance.random()) - 1)
        return fault if count % 3 else None

    return fault_for
