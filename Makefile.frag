CARGO_TARGET_DIR ?= $(top_builddir)/target

cassandra_sources = $(shell find "$(top_srcdir)" -name target -prune -o \
	\( -name '*.rs' -o -name Cargo.toml -o -name Cargo.lock \) -print)

# A file target with its sources, so that `sudo make install` does not run cargo again as root.
$(phplibdir)/cassandra.so: $(cassandra_sources)
	cd "$(top_srcdir)" && PHP="$(CASSANDRA_PHP)" PHP_CONFIG="$(CASSANDRA_PHP_CONFIG)" \
		"$(CARGO)" build --release --locked --package cassandra --target-dir "$(CARGO_TARGET_DIR)"
	mkdir -p "$(phplibdir)"
	cp "$(CARGO_TARGET_DIR)/release/libcassandra.so" "$@"
