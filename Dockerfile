# An official PHP image with the extension and cassandra-node.
#
#   docker build --build-arg PHP_IMAGE=php:8.4-fpm --tag php-cassandra .
#
# PHP_IMAGE must be one of the Debian variants.
ARG PHP_IMAGE=php:8.4-cli

FROM rust:1.95-slim AS rust

FROM ${PHP_IMAGE} AS build
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
WORKDIR /source
COPY . .
RUN scripts/install

FROM ${PHP_IMAGE}
COPY --from=build /usr/local/lib/php/extensions /usr/local/lib/php/extensions
COPY --from=build /usr/local/bin/cassandra-node /usr/local/bin/
RUN docker-php-ext-enable cassandra && php --ri cassandra && cassandra-node --version
