"""Serves a cluster to a program that is not written in Python. It prints the path of its kubeconfig."""

import argparse
import sys
from pathlib import Path

from harness.kube.cluster import Cluster
from harness.kube.faults import seeded_cuts

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--cuts", type=int, metavar="SEED", help="cut streams at random")
arguments = parser.parse_args()

with Cluster(arguments.folder) as cluster:
    if arguments.cuts is not None:
        cluster.fault_for = seeded_cuts(arguments.cuts)
    print(cluster.kubeconfig(), flush=True)
    sys.stdin.read()
