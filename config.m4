dnl The extension is built by cargo: see Makefile.frag. This file checks that cargo has what it needs.

PHP_ARG_ENABLE([cassandra],
  [whether to build the Cassandra driver],
  [AS_HELP_STRING([--enable-cassandra], [Build the Cassandra driver])],
  [yes])

if test "$PHP_CASSANDRA" != "no"; then
  AC_MSG_CHECKING([for PHP 8.1 or later])
  cassandra_php_version=`"$PHP_CONFIG" --version`
  AS_VERSION_COMPARE([$cassandra_php_version], [8.1],
    [AC_MSG_ERROR([PHP $cassandra_php_version is too old: install PHP 8.1 or later])])
  AC_MSG_RESULT([$cassandra_php_version])

  AC_PATH_PROG([CARGO], [cargo], [], [$PATH$PATH_SEPARATOR$HOME/.cargo/bin])
  if test -z "$CARGO"; then
    AC_MSG_ERROR([cargo was not found: install Rust from https://rustup.rs, or set CARGO to its path])
  fi

  cassandra_rust_needed=`$SED -n 's/^rust-version = "\(.*\)"$/\1/p' "$abs_srcdir/Cargo.toml"`
  AC_MSG_CHECKING([for Rust $cassandra_rust_needed or later])
  cassandra_rust_version=`"$CARGO" --version | cut -d ' ' -f 2`
  if test -z "$cassandra_rust_version"; then
    AC_MSG_ERROR([$CARGO does not run: choose a toolchain with "rustup default stable" (under sudo, pass RUSTUP_HOME on)])
  fi
  AS_VERSION_COMPARE([$cassandra_rust_version], [$cassandra_rust_needed],
    [AC_MSG_ERROR([Rust $cassandra_rust_version is too old: run "rustup update stable", or install Rust from https://rustup.rs])])
  AC_MSG_RESULT([$cassandra_rust_version])

  AC_MSG_CHECKING([for libclang])
  cassandra_libclang=`$SHELL "$abs_srcdir/scripts/lib/find-libclang.sh"`
  if test -z "$cassandra_libclang"; then
    AC_MSG_ERROR([libclang was not found: install libclang-dev (Debian, Ubuntu) or clang-devel (Fedora), or set LIBCLANG_PATH to its directory])
  fi
  AC_MSG_RESULT([$cassandra_libclang])

  dnl The bindings are generated for this PHP, which need not be the first on PATH.
  CASSANDRA_PHP_CONFIG=`command -v "$PHP_CONFIG"`
  CASSANDRA_PHP=`"$PHP_CONFIG" --php-binary`
  PHP_SUBST([CARGO])
  PHP_SUBST([CASSANDRA_PHP])
  PHP_SUBST([CASSANDRA_PHP_CONFIG])

  dnl pecl installs what it builds without the right to run it: see scripts/lib/cassandra-node.
  if test -n "$PHP_PEAR_VERSION"; then
    CASSANDRA_NODE_PATH=`"$PHP_CONFIG" --extension-dir`/cassandra-node.bin
  else
    CASSANDRA_NODE_PATH=`"$PHP_CONFIG" --prefix`/bin/cassandra-node
  fi
  PHP_SUBST([CASSANDRA_NODE_PATH])

  PHP_MODULES="$PHP_MODULES \$(phplibdir)/cassandra.so"
  PHP_ADD_BUILD_DIR([modules])
  PHP_ADD_MAKEFILE_FRAGMENT([$abs_srcdir/Makefile.frag], [$abs_srcdir], [$abs_builddir])
fi
