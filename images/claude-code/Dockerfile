# A layer that adds Claude Code to the job's image. The program needs no Python there.
# A wheel that lies beside this file is used in place of a download.
ARG BASE

FROM agent-loops/base AS unpacked
ARG PACKAGE=claude-agent-sdk==0.2.205
COPY . /wheels
RUN python3 -m venv /pip \
    && if ls /wheels/*.whl >/dev/null 2>&1; then export PIP_NO_INDEX=1; fi \
    && /pip/bin/pip install --no-cache-dir --no-deps --find-links /wheels --target /package "$PACKAGE"

FROM $BASE
COPY --from=unpacked /package/claude_agent_sdk/_bundled/claude /usr/local/bin/claude
