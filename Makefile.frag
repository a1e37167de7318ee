CARGO_TARGET_DIR ?= $(top_builddir)/target

cassandra_sources = $(shell find "$(top_srcdir)" -name target -prune -o \
	\( -name '*.rs' -o -name Cargo.toml -o -name Cargo.lock \) -print)

# A file target with its sources, so that `sudo make install` does not run cargo again as root.
$(phplibdir)/cassandra.so: $(cassandra_sources)
	cd "$(top_srcdir)" && PHP="$(CASSANDRA_PHP)" PHP_CONFIG="$(CASSANDRA_PHP_CONFIG)" \
		"$(CARGO)" build --release --locked --target-dir "$(CARGO_TARGET_DIR)" \
		--package cassandra --package cassandra-node
	mkdir -p "$(phplibdir)"
	cp "$(CARGO_TARGET_DIR)/release/cassandra-node" "$(top_builddir)/cassandra-node"
	cp "$(CARGO_TARGET_DIR)/release/libcassandra.so" "$@"

install: install-cassandra-node

install-cassandra-node: $(phplibdir)/cassandra.so
	mkdir -p "$(INSTALL_ROOT)$(dir $(CASSANDRA_NODE_PATH))"
	$(INSTALL) -m 755 "$(top_builddir)/cassandra-node" "$(INSTALL_ROOT)$(CASSANDRA_NODE_PATH)"

.PHONY: install-cassandra-node
