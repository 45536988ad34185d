# One image is both the server and what joins steps' pods: docker build -t headway:dev .
# The first two stages run on the builder's own platform, and cross-compile for amd64 or arm64.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26-bookworm AS go

FROM --platform=$BUILDPLATFORM docker.io/library/node:24-bookworm-slim AS build
COPY --from=go /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The path that the dashboard is served under, if not the root.
ARG HEADWAY_BASE_PATH=
RUN npm run build
ARG TARGETARCH
RUN npm run image -- /image --without-node --arch "$TARGETARCH" && chmod -R a+rX /image

FROM docker.io/library/node:24-bookworm-slim
# Git artifacts need these. nss_wrapper lets ssh run under a uid that has no account.
# A uid that the platform assigns is in group 0, which may therefore write to the data folder.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git libnss-wrapper openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 65532 --user-group --home-dir /tmp headway \
  && install -d -o 65532 -g 0 -m 0770 /data
COPY --from=build /image/ /
# Fails the build if the builder gave no TARGETARCH, and the native code is for another platform.
RUN node --eval "require('/opt/headway/node_modules/libsql')"
ENV HEADWAY_DATA_DIR=/data HOME=/tmp
USER 65532:65532
EXPOSE 2746
ENTRYPOINT ["headway"]
CMD ["serve", "--mode", "cluster", "--host", "0.0.0.0"]
