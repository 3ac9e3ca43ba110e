# What a cluster needs to run sandboxes: `kubectl apply -f sandboxes.yaml`. See docs/kubernetes.md.
# It needs Kubernetes 1.30 or later. Keep nothing else in this namespace: the daemon may enter each pod there.
apiVersion: v1
kind: Namespace
metadata:
  name: agent-loops
  labels:
    # `baseline` would refuse NET_ADMIN to the init container that closes a pod's network. The admission
    # policy below takes its place.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: agent-loops
  namespace: agent-loops
automountServiceAccountToken: false
---
# The token for a daemon outside the cluster, which write-kubeconfig.sh reads. Deleting this revokes it.
apiVersion: v1
kind: Secret
metadata:
  name: agent-loops-token
  namespace: agent-loops
  annotations:
    kubernetes.io/service-account.name: agent-loops
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: agent-loops
  namespace: agent-loops
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, delete]
  # A WebSocket is opened with GET, and later servers also ask for `create`.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: agent-loops
  namespace: agent-loops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: agent-loops
subjects:
  - kind: ServiceAccount
    name: agent-loops
    namespace: agent-loops
---
# It has an effect only where the cluster's network plugin enforces it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
  namespace: agent-loops
spec:
  podSelector:
    matchExpressions:
      - {key: agent-loops.attempt, operator: Exists}
  policyTypes: [Ingress, Egress]
---
# The right to create any pod is the right to take over a node. So this namespace admits only sandboxes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: agent-loops
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  variables:
    - name: pod
      expression: object.spec
    - name: init
      expression: variables.pod.?initContainers.orValue([])
    - name: containers
      expression: variables.pod.containers + variables.init
    - name: contexts
      expression: >-
        variables.containers.map(c, c.?securityContext.orValue({})) + [variables.pod.?securityContext.orValue({})]
    - name: capabilities
      expression: >-
        ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'NET_BIND_SERVICE', 'SETGID', 'SETPCAP', 'SETUID',
        'SYS_CHROOT']
  validations:
    - message: a sandbox has the label agent-loops.attempt, by which the NetworkPolicy finds it
      expression: "'agent-loops.attempt' in object.metadata.?labels.orValue({})"
    - message: a sandbox shares no namespace with its node
      expression: >-
        !variables.pod.?hostNetwork.orValue(false) && !variables.pod.?hostPID.orValue(false) &&
        !variables.pod.?hostIPC.orValue(false)
    - message: a sandbox takes no port of its node
      expression: variables.containers.all(c, c.?ports.orValue([]).all(port, port.?hostPort.orValue(0) == 0))
    - message: a sandbox has no service account token
      expression: "!variables.pod.?automountServiceAccountToken.orValue(true)"
    - message: a sandbox has only emptyDir volumes, and claims no device
      expression: >-
        variables.pod.?volumes.orValue([]).all(volume, has(volume.emptyDir)) && !has(variables.pod.resourceClaims)
    - message: a sandbox reads no Secret or ConfigMap
      expression: >-
        variables.containers.all(c, !has(c.envFrom) && c.?env.orValue([]).all(entry,
        !entry.?valueFrom.?secretKeyRef.hasValue() && !entry.?valueFrom.?configMapKeyRef.hasValue()))
    - message: a sandbox is not privileged, and cannot gain privileges
      expression: >-
        variables.containers.all(c, !c.?securityContext.?privileged.orValue(false) &&
        !c.?securityContext.?allowPrivilegeEscalation.orValue(true))
    - message: a sandbox drops ALL capabilities, and adds only those that a service needs
      expression: >-
        variables.containers.all(c, 'ALL' in c.?securityContext.?capabilities.?drop.orValue([]) &&
        c.securityContext.capabilities.?add.orValue([]).all(added,
        c.name.startsWith('service-') && added in variables.capabilities ||
        c.name == 'close-network' && added == 'NET_ADMIN' && variables.init.exists(i, i.name == c.name)))
    - message: a sandbox keeps the runtime's seccomp, AppArmor, SELinux and /proc settings
      expression: >-
        variables.pod.?securityContext.?seccompProfile.hasValue() &&
        variables.contexts.all(context,
        context.?seccompProfile.?type.orValue('RuntimeDefault') == 'RuntimeDefault' &&
        context.?appArmorProfile.?type.orValue('RuntimeDefault') == 'RuntimeDefault' &&
        context.?procMount.orValue('Default') == 'Default' &&
        !has(context.seLinuxOptions) && !has(context.windowsOptions)) &&
        object.metadata.?annotations.orValue({}).all(key, !key.startsWith('container.apparmor.'))
    - message: a sandbox sets no sysctl but net.ipv4.ip_unprivileged_port_start
      expression: >-
        variables.pod.?securityContext.?sysctls.orValue([]).all(sysctl,
        sysctl.name == 'net.ipv4.ip_unprivileged_port_start')
    - message: a sandbox is placed by the scheduler, and never in place of the cluster's own pods
      expression: >-
        !has(variables.pod.nodeName) && !variables.pod.?priorityClassName.orValue('').startsWith('system-')
    # The kubelet would call that host from the node, outside the pod's closed network.
    - message: a sandbox has no probe or hook that names a host
      expression: >-
        variables.containers.all(c,
        [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.?postStart, c.?lifecycle.?preStop].all(
        action, !action.?httpGet.?host.hasValue() && !action.?tcpSocket.?host.hasValue()))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: agent-loops
spec:
  policyName: agent-loops
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: agent-loops
