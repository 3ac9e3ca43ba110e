"""A scripted Kubernetes cluster. It runs the containers of its pods with bubblewrap, and has no kubelet.

The machine's /usr stands in for every image, all of a pod's users own the same files, and caps are not
enforced. `python3 -m harness.kube FOLDER` serves one until its input ends.
"""
