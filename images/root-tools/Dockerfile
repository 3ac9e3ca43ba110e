# A layer for images that install a toolchain under /root, which a sandbox's user cannot enter.
# It opens the folders that the image's variables name, and closes the rest, which may hold logins.
ARG BASE
FROM $BASE
USER root
RUN named="$(env | tr '\n ' '::'):/root/.rustup:"; \
    for entry in /root/* /root/.[!.]*; do \
        case "$named" in *"$entry"[/:]*) mode=a+rX ;; *) mode=go-rwx ;; esac; \
        [ -d "$entry" ] || mode=go-rwx; \
        if [ -e "$entry" ] && [ ! -L "$entry" ]; then chmod $mode "$entry"; fi; \
    done; \
    chmod a+x /root
