# For `loops doctor`, until the settings' image is there. loops-guest needs nothing around it.
FROM scratch
COPY Dockerfile /
