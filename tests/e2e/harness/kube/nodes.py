"""Nodes, and the choice of one for a pod."""

import platform
from collections import Counter
from dataclasses import dataclass, field

from harness.kube.schema import node_terms, quantity

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]


@dataclass
class Node:
    name: str
    address: str
    labels: dict = field(default_factory=dict)
    allocatable: dict = field(default_factory=lambda: {"cpu": "1000", "memory": "4Ti"})
    is_lost: bool = False
    is_dead: bool = False  # It runs nothing, and the scheduler has yet to learn of that.

    def matches(self, spec):
        labels = {"kubernetes.io/os": "linux", "kubernetes.io/arch": ARCHITECTURE,
                  "kubernetes.io/hostname": self.name} | self.labels

        def fits(term):
            rules = [holds(rule, labels) for rule in term.get("matchExpressions", [])]
            rules += [holds(rule, {"metadata.name": self.name}) for rule in term.get("matchFields", [])]
            return rules and all(rules)

        terms = node_terms(spec)
        selected = spec.get("nodeSelector", {}).items() <= labels.items()
        return selected and (terms is None or any(map(fits, terms)))


def holds(rule, facts):
    among = facts.get(rule["key"]) in rule.get("values", [])
    return {"In": among, "NotIn": not among, "Exists": rule["key"] in facts,
            "DoesNotExist": rule["key"] not in facts}[rule["operator"]]


def requests_of(spec):
    def amount(container, name):
        resources = container.get("resources", {})
        return float(quantity((resources.get("limits", {}) | resources.get("requests", {})).get(name, 0)))

    return {name: max([sum(amount(each, name) for each in spec["containers"]),
                       *(amount(each, name) for each in spec.get("initContainers", []))])
            for name in ("cpu", "memory")}


def place(pod, nodes, pods):
    """Gives the emptiest node that fits, or None and the scheduler's reasons."""
    tenants = {node.name: [each for each in pods if each.node is node and not each.has_ended]
               for node in nodes}
    objections = Counter()
    for node in sorted(nodes, key=lambda node: len(tenants[node.name])):
        short = [name for name, room in node.allocatable.items()
                 if sum(each.requests[name] for each in [pod, *tenants[node.name]]) > quantity(room)]
        if node.is_lost:
            objections["node(s) had untolerated taint {node.kubernetes.io/unreachable: }"] += 1
        elif not node.matches(pod.spec):
            objections["node(s) didn't match Pod's node affinity/selector"] += 1
        elif short:
            objections[f"Insufficient {short[0]}"] += 1
        else:
            return node, ""
    reasons = ", ".join(f"{count} {text}" for text, count in sorted(objections.items()))
    return None, f"0/{len(nodes)} nodes are available: {reasons}."
