# Runs the daemon itself in the cluster. Apply sandboxes.yaml first, and see docs/kubernetes.md.
# It has a namespace of its own, since it holds the keys, and sandboxes' rights must not reach it.
apiVersion: v1
kind: Namespace
metadata:
  name: agent-loops-daemon
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: daemon
  namespace: agent-loops-daemon
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: agent-loops-daemon
  namespace: agent-loops
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: agent-loops
subjects:
  - kind: ServiceAccount
    name: daemon
    namespace: agent-loops-daemon
---
# The home. It holds SQLite, so the storage must be a disk and not a network file system.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: home
  namespace: agent-loops-daemon
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
# Unlike a Deployment, it never starts a second daemon while the first may still run.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: daemon
  namespace: agent-loops-daemon
spec:
  replicas: 1
  serviceName: daemon
  selector:
    matchLabels: {app: agent-loops}
  template:
    metadata:
      labels: {app: agent-loops}
    spec:
      serviceAccountName: daemon
      enableServiceLinks: false
      securityContext:
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: daemon
          # Build it from the Dockerfile at the top of the source, and push it to your registry.
          image: registry.invalid/agent-loops:latest
          securityContext:
            allowPrivilegeEscalation: false
            # With these the image's entrypoint gives the home to an ordinary user, and becomes that user.
            capabilities:
              drop: [ALL]
              add: [CHOWN, DAC_OVERRIDE, FOWNER, SETGID, SETUID]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          volumeMounts:
            - {name: home, mountPath: /var/lib/agent-loops}
      volumes:
        - name: home
          persistentVolumeClaim: {claimName: home}
