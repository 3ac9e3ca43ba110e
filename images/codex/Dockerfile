# A layer that adds Codex to the job's image. The program needs no Python there.
# A wheel that lies beside this file is used in place of a download.
ARG BASE

FROM agent-loops/base AS unpacked
ARG PACKAGE=openai-codex-cli-bin==0.169.0
COPY . /wheels
RUN python3 -m venv /pip \
    && if ls /wheels/*.whl >/dev/null 2>&1; then export PIP_NO_INDEX=1; fi \
    && /pip/bin/pip install --no-cache-dir --no-deps --find-links /wheels --target /package "$PACKAGE"

FROM $BASE
# It finds its helpers beside itself, so the folder stays whole.
COPY --from=unpacked /package/codex_cli_bin /opt/codex
USER root
RUN mkdir -p /usr/local/bin && ln -sf /opt/codex/bin/codex /usr/local/bin/codex
