# A layer that adds mini-swe-agent to the job's image, which must be based on Debian 12, Ubuntu 22.04
# or later. Wheels that lie beside this file are used in place of downloads.
ARG BASE

FROM $BASE AS with-python
USER root
RUN /usr/bin/python3 -c 'import ensurepip' 2>/dev/null || { apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/*; }

FROM with-python AS installed
ARG PACKAGES="mini-swe-agent==2.4.6 litellm==1.114.2"
COPY . /wheels
RUN /usr/bin/python3 -m venv /opt/mini-swe-agent \
    && if ls /wheels/*.whl >/dev/null 2>&1; then export PIP_NO_INDEX=1; fi \
    && /opt/mini-swe-agent/bin/pip install --no-cache-dir --find-links /wheels $PACKAGES

FROM with-python
COPY --from=installed /opt/mini-swe-agent /opt/mini-swe-agent
# Isolated, so that the project's PYTHONPATH cannot shadow the agent's own packages.
RUN mkdir -p /usr/local/bin \
    && printf '#!/bin/sh\nexec /opt/mini-swe-agent/bin/python -I /opt/mini-swe-agent/bin/mini "$@"\n' \
    > /usr/local/bin/mini && chmod 755 /usr/local/bin/mini
