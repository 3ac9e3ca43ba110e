"""Serves a cluster to the benchmark, until its input ends. It prints the settings for it."""

import argparse
import json
import sys
from pathlib import Path

from harness.kube.cluster import Cluster

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
arguments = parser.parse_args()

with Cluster(arguments.folder) as cluster:
    print(json.dumps(cluster.settings()), flush=True)
    sys.stdin.read()
