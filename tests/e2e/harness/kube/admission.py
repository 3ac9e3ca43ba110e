"""Validation of a decoded pod, and Pod Security admission."""

import re

from harness.kube.schema import containers_of, node_terms, quantity, security_of
from harness.kube.status import Refusal

LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
SUBDOMAIN = r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
KEY = rf"({SUBDOMAIN}/)?{WORD}"
VALUE = f"({WORD})?"
FIELDS = r"metadata\.(name|namespace|uid)|spec\.nodeName|status\.(hostIP|podIP)"

BASELINE_CAPABILITIES = {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
                         "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}


def mismatch(path, value, pattern):
    if not re.fullmatch(pattern, value):
        yield f'{path}: Invalid value: "{value}": regex used for validation is \'{pattern}\''


def duplicates(path, values):
    yield from (f'{path}: Duplicate value: "{each}"' for each in set(values) if values.count(each) > 1)


def container_errors(path, container, volumes):
    yield from mismatch(f"{path}.name", container.get("name", ""), LABEL)
    yield from mismatch(f"{path}.image", container.get("image", ""), r"\S(.*\S)?")
    for key, choices in [("imagePullPolicy", "Always|IfNotPresent|Never|"),
                         ("terminationMessagePolicy", "File|FallbackToLogsOnError|")]:
        yield from mismatch(f"{path}.{key}", container.get(key, ""), choices)
    for variable in container.get("env", []):
        yield from mismatch(f"{path}.env.name", variable.get("name", ""), "[ -<>-~]+")
        if "valueFrom" in variable:
            field = variable["valueFrom"].get("fieldRef", {}).get("fieldPath", "")
            yield from mismatch(f"{path}.env.valueFrom.fieldRef.fieldPath", field, FIELDS)
    mounts = container.get("volumeMounts", [])
    yield from duplicates(f"{path}.volumeMounts.mountPath", [mount.get("mountPath") for mount in mounts])
    for mount in mounts:
        if mount.get("name") not in volumes:
            yield f'{path}.volumeMounts.name: Not found: "{mount.get("name")}"'
        if not mount.get("mountPath"):
            yield f"{path}.volumeMounts.mountPath: Required value"
        if (inner := mount.get("subPath", "")).startswith("/") or ".." in inner.split("/"):
            yield f'{path}.volumeMounts.subPath: Invalid value: "{inner}": must be relative, without \'..\''
    limits, requests = (container.get("resources", {}).get(key, {}) for key in ("limits", "requests"))
    for name, amount in (limits | requests).items():
        if not 0 <= quantity(amount) <= quantity(limits.get(name, amount)):
            yield f'{path}.resources.requests: Invalid value: "{amount}": must be from 0 to the {name} limit'


def affinity_errors(terms):
    path = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
    if terms == []:
        yield f"{path}: Required value: must have at least one node selector term"
    for term in terms or []:
        for rule in term.get("matchExpressions", []):
            yield from mismatch(f"{path}.key", rule.get("key", ""), KEY)
            yield from mismatch(f"{path}.operator", rule.get("operator", ""), "In|NotIn|Exists|DoesNotExist")
            if bool(rule.get("values")) != (rule.get("operator") in ("In", "NotIn")):
                yield f"{path}.values: Required value: must be specified when `operator` is 'In' or 'NotIn'"
            for value in rule.get("values", []):
                yield from mismatch(f"{path}.values", value, VALUE)
        for rule in term.get("matchFields", []):
            yield from mismatch(f"{path}.key", rule.get("key", ""), r"metadata\.name")
            yield from mismatch(f"{path}.operator", rule.get("operator", ""), "In|NotIn")
            if len(rule.get("values", [])) != 1:
                yield f"{path}.values: Required value: must be only one value for a node field selector"
            for value in rule.get("values", []):
                yield from mismatch(f"{path}.values", value, SUBDOMAIN)


def pod_errors(metadata, spec):
    yield from mismatch("metadata.name", metadata.get("name", ""), SUBDOMAIN)
    for key, value in [*metadata.get("labels", {}).items(), *spec.get("nodeSelector", {}).items()]:
        yield from mismatch("metadata.labels", key, KEY)
        yield from mismatch("metadata.labels", value, VALUE)
    for key in metadata.get("annotations", {}):
        yield from mismatch("metadata.annotations", key, KEY)
    yield from mismatch("spec.hostname", spec.get("hostname", ""), f"({LABEL})?")
    # The real service allows the other two, but then runs an agent twice.
    yield from mismatch("spec.restartPolicy", spec.get("restartPolicy", "Always"), "Never")
    if not 0 < spec.get("activeDeadlineSeconds", 1) < 2**31:
        yield "spec.activeDeadlineSeconds: Invalid value: must be between 1 and 2147483647, inclusive"
    for alias in spec.get("hostAliases", []):
        for name in alias.get("hostnames", []):
            yield from mismatch("spec.hostAliases.hostnames", name, SUBDOMAIN)
    volumes = [volume.get("name", "") for volume in spec.get("volumes", [])]
    yield from duplicates("spec.volumes.name", volumes)
    for name in volumes:
        yield from mismatch("spec.volumes.name", name, LABEL)
    if not spec.get("containers"):
        yield "spec.containers: Required value"
    yield from duplicates("spec.containers.name", [each.get("name") for each in containers_of(spec)])
    for kind in ("initContainers", "containers"):
        for at, container in enumerate(spec.get(kind, [])):
            yield from container_errors(f"spec.{kind}[{at}]", container, volumes)
    yield from affinity_errors(node_terms(spec))


def violations(spec, level):
    for container in containers_of(spec) if level != "privileged" else []:
        security = security_of(spec, container)
        capabilities = security.get("capabilities", {})
        added = set(capabilities.get("add", []))
        seccomp = security.get("seccompProfile", {}).get("type")
        broken = {"privileged": security.get("privileged"),
                  "non-default capabilities": added - BASELINE_CAPABILITIES,
                  "seccompProfile": seccomp == "Unconfined"}
        if level == "restricted":
            broken |= {
                "allowPrivilegeEscalation != false": security.get("allowPrivilegeEscalation") is not False,
                "unrestricted capabilities": added - {"NET_BIND_SERVICE"}
                or "ALL" not in capabilities.get("drop", []),
                "runAsNonRoot != true": not security.get("runAsNonRoot"),
                "runAsUser=0": security.get("runAsUser") == 0,
                "seccompProfile": seccomp not in ("RuntimeDefault", "Localhost")}
        yield from (f'{rule} (container "{container["name"]}")' for rule in broken if broken[rule])


def admit(document, level):
    metadata, spec = document.get("metadata", {}), document.get("spec", {})
    name = metadata.get("name", "")
    if (document.get("apiVersion", "v1"), document.get("kind", "Pod")) != ("v1", "Pod"):
        raise Refusal(400, "the API version or kind in the data does not match the expected one")
    if errors := list(pod_errors(metadata, spec)):
        raise Refusal(422, f'Pod "{name}" is invalid: [{", ".join(errors)}]', name=name, kind="Pod")
    if found := list(violations(spec, level)):
        raise Refusal(403, f'pods "{name}" is forbidden: violates PodSecurity "{level}:latest": '
                           + ", ".join(found), name=name, kind="pods")
