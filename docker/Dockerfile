# Build from the root of the checkout: docker build -f docker/Dockerfile -t spanline-connect .
ARG CONFLUENT_VERSION=8.1.0

FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /spanline
COPY . .
RUN mvn --batch-mode --no-transfer-progress -Dquick -Dmaven.test.skip --projects sandbox/stack --also-make package \
    && mkdir /plugins \
    && cd /plugins \
    && for zip in /spanline/*/target/spanline-*.zip; do jar xf "$zip"; done \
    && mv spanline-tools-* /tools \
    && chmod +x /tools/bin/spanline

FROM build AS bigquery-stand-in
ENTRYPOINT ["./spanline", "bigquery"]

FROM alpine:3.22 AS deploy
RUN apk add --no-cache bash curl jq
WORKDIR /spanline
COPY docker/deploy docker/deploy
COPY sandbox/sample-databases.json sandbox/
COPY config config
ENTRYPOINT ["docker/deploy"]

# Confluent's image brings its AvroConverter.
FROM confluentinc/cp-kafka-connect:${CONFLUENT_VERSION} AS worker
COPY --from=build /plugins /usr/share/confluent-hub-components
COPY --from=build /tools /opt/spanline
ENV PATH=$PATH:/opt/spanline/bin
ENV CONNECT_PLUGIN_PATH=/usr/share/java,/usr/share/confluent-hub-components
