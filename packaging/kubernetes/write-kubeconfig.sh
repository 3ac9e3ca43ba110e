#!/bin/sh
# write-kubeconfig.sh FILE [SERVER]: writes a kubeconfig with only the rights that sandboxes.yaml gives.
# Run it where kubectl is the cluster's administrator. SERVER is the API server's URL as the daemon's machine
# reaches it, if that is not the one that kubectl uses.
set -eu

if [ $# -lt 1 ] || [ $# -gt 2 ] || [ "${1#-}" != "$1" ]; then
    echo "Usage: $0 FILE [SERVER]" >&2
    exit 2
fi
if [ -e "$1" ]; then
    echo "$1 exists. Remove it first, or name another file." >&2
    exit 2
fi

secret() { kubectl --namespace agent-loops "$@" secret/agent-loops-token; }
cluster() { kubectl config view --minify --flatten --output "jsonpath={.clusters[0].cluster.$1}"; }

# The cluster fills the Secret a moment after it was made.
if ! secret wait --for 'jsonpath={.data.token}' >/dev/null; then
    echo "The account's token could not be read. Run \`kubectl apply -f sandboxes.yaml\` first." >&2
    exit 1
fi
token=$(secret get --output 'go-template={{.data.token | base64decode}}')
server=${2:-$(cluster server)}
authority=$(cluster certificate-authority-data)

umask 077
cat >"$1" <<END
apiVersion: v1
kind: Config
current-context: agent-loops
contexts:
  - name: agent-loops
    context: {cluster: agent-loops, user: agent-loops, namespace: agent-loops}
clusters:
  - name: agent-loops
    cluster:
      server: "$server"
      ${authority:+certificate-authority-data: $authority}
users:
  - name: agent-loops
    user:
      token: $token
END
echo "Wrote $1, for $server."
