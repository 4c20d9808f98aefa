FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 make build VERSION="$VERSION"

# Alpine brings the CA certificates, and a shell for pipeline steps.
FROM alpine:3
# For --since.
RUN apk add --no-cache git
COPY --from=build /src/bin/catalog-audit /usr/local/bin/
# Group 0 lets OpenShift's arbitrary users write the cache.
RUN mkdir /home/audit && chown 65532:0 /home/audit && chmod 770 /home/audit
ENV HOME=/home/audit
USER 65532
WORKDIR /home/audit
ENTRYPOINT ["catalog-audit"]
