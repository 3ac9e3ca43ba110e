"""Strict decoding of a pod. A field that this cluster cannot honour is as unknown as a misspelt one."""

import re
from fractions import Fraction

from harness.kube.status import Refusal

SUFFIXES = {"": 1, "m": Fraction(1, 1000), "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12,
            "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


def quantity(value):
    found = re.fullmatch(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)([a-zA-Z]*)", str(value))
    if not found or found[2] not in SUFFIXES:
        raise Refusal(400, 'Pod in version "v1" cannot be handled as a Pod: quantities must match the '
                           "regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")
    return Fraction(found[1]) * SUFFIXES[found[2]]


TEXTS = {"*": str}
AMOUNTS = {"cpu": quantity, "memory": quantity, "ephemeral-storage": quantity}
REQUIREMENT = {"key": str, "operator": str, "values": [str]}
IDENTITY = {"runAsUser": int, "runAsGroup": int, "runAsNonRoot": bool, "seccompProfile": {"type": str}}

CONTAINER = {
    "name": str, "image": str, "imagePullPolicy": str, "command": [str], "args": [str], "workingDir": str,
    "env": [{"name": str, "value": str, "valueFrom": {"fieldRef": {"apiVersion": str, "fieldPath": str}}}],
    "resources": {"limits": AMOUNTS, "requests": AMOUNTS},
    "volumeMounts": [{"name": str, "mountPath": str, "subPath": str, "readOnly": bool}],
    "terminationMessagePath": str, "terminationMessagePolicy": str,
    "securityContext": IDENTITY | {
        "allowPrivilegeEscalation": bool, "privileged": bool, "readOnlyRootFilesystem": bool,
        "capabilities": {"add": [str], "drop": [str]}},
}

POD = {
    "apiVersion": str, "kind": str,
    "metadata": {"name": str, "namespace": str, "labels": TEXTS, "annotations": TEXTS},
    "spec": {
        "containers": [CONTAINER], "initContainers": [CONTAINER], "restartPolicy": str,
        "volumes": [{"name": str, "emptyDir": {"medium": str, "sizeLimit": quantity}}],
        "automountServiceAccountToken": bool, "enableServiceLinks": bool, "serviceAccountName": str,
        "terminationGracePeriodSeconds": int, "activeDeadlineSeconds": int, "runtimeClassName": str,
        "hostname": str, "hostAliases": [{"ip": str, "hostnames": [str]}], "dnsPolicy": str,
        "imagePullSecrets": [{"name": str}], "nodeSelector": TEXTS,
        "securityContext": IDENTITY | {"fsGroup": int, "sysctls": [{"name": str, "value": str}]},
        "tolerations": [{"key": str, "operator": str, "value": str, "effect": str, "tolerationSeconds": int}],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": [REQUIREMENT], "matchFields": [REQUIREMENT]}]}}},
    },
}


def decoded(value, shape=POD, path=""):
    """The value without its nulls, which the API reads as absent."""
    if shape is quantity:
        quantity(value)
        return str(value)
    if type(value) is not (shape if isinstance(shape, type) else type(shape)):
        raise Refusal(400, 'Pod in version "v1" cannot be handled as a Pod: json: cannot unmarshal '
                           f"{type(value).__name__} into Go struct field {path[1:]}")
    if isinstance(value, list):
        return [decoded(item, shape[0], f"{path}[{at}]") for at, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    for key in value:
        if key not in shape and "*" not in shape:
            raise Refusal(400, 'Pod in version "v1" cannot be handled as a Pod: strict decoding error: '
                               f'unknown field "{f"{path}.{key}"[1:]}"')
    return {key: decoded(item, shape.get(key) or shape["*"], f"{path}.{key}")
            for key, item in value.items() if item is not None}


def containers_of(spec):
    return spec.get("initContainers", []) + spec.get("containers", [])


def security_of(spec, container):
    return spec.get("securityContext", {}) | container.get("securityContext", {})


def node_terms(spec):
    """None if the pod has no affinity."""
    affinity = spec.get("affinity", {}).get("nodeAffinity", {})
    required = affinity.get("requiredDuringSchedulingIgnoredDuringExecution")
    return None if required is None else required.get("nodeSelectorTerms", [])
