# One image is both the server and what joins steps' pods: docker build -t headway:dev .
FROM golang:1.26-bookworm AS go

FROM node:20-bookworm AS build
COPY --from=go /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci
COPY . .
RUN npm run image -- /image --without-node

FROM node:20-bookworm-slim
# For git artifacts.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 65532 --user-group --home-dir /tmp headway
COPY --from=build /image/ /
USER 65532:65532
EXPOSE 2746
ENTRYPOINT ["headway"]
CMD ["serve", "--mode", "cluster", "--host", "0.0.0.0"]
