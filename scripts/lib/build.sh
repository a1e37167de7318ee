# Builds the extension and the node, and points PHP at them without touching the system's php.ini.
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

target=$(cd "$root" && realpath -m "${CARGO_TARGET_DIR:-target}")

has_libclang() { "$root/scripts/lib/find-libclang.sh"; }

has_php_extension() { php --ri "$1" >/dev/null; }

has_php_fpm() { compgen -G '/usr/sbin/php-fpm*' || compgen -G "$(php -r 'echo dirname(PHP_BINARY, 2);')/sbin/php-fpm*"; }

# Arguments are further pairs for `require`, so that one installation serves all.
require_build_tools() {
    has cargo || die "cargo is not on PATH: install Rust from https://rustup.rs"
    require gcc 'has cc' libc6-dev 'cc -E - <<<"#include <stdio.h>"' libclang-dev has_libclang \
        php-cli 'has php' php-dev 'has php-config' "$@"
    php -r 'exit((int) (PHP_VERSION_ID < 80100));' ||
        die "PHP 8.1 or later is needed, and $(command -v php) is $(php -r 'echo PHP_VERSION;')"
}

can_preload() {
    [[ -z $(LD_PRELOAD=$1 env true 2>&1) ]]
}

require_test_tools() {
    require_build_tools phpunit 'has phpunit' php-xml 'has_php_extension dom' \
        php-mbstring 'has_php_extension mbstring' php-fpm has_php_fpm libnss-wrapper 'can_preload libnss_wrapper.so' \
        openssl 'has openssl'
}

# Takes the profile, `debug` or `release`, then further arguments for cargo.
build() {
    local flags=(--workspace "${@:2}")
    if [[ $1 == release ]]; then flags+=(--release); fi
    (cd "$root" && cargo build "${flags[@]}" >&2)
}

# From here on, PHP and its child processes load the given profile's build.
use_build() {
    local built=$target/$1
    [[ -f $built/libcassandra.so ]] || die "$built/libcassandra.so has not been built"
    use_extension "$built/libcassandra.so" "$built/php.ini"
    export CASSANDRA_NODE=$built/cassandra-node
}

# Takes an extension, or '' for none, and an ini file to write. That file, which PHP then reads,
# has the system's settings with the extension in place of an installed cassandra.so.
use_extension() {
    local file
    {
        if [[ -n $1 ]]; then echo "extension=\"$1\""; fi
        php -d display_errors=0 -d log_errors=0 \
            -r 'echo php_ini_loaded_file(), "\n", strtr((string) php_ini_scanned_files(), [",\n" => "\n"]), "\n";' |
            while IFS= read -r file; do
                if [[ -f $file ]]; then sed -E '/^\s*(;|$|extension\s*=.*cassandra[^/]*$)/d' "$file" && echo; fi
            done
    } >"$2.$$"
    mv "$2.$$" "$2"
    # Not an empty value, which proc_open() would leave out of a child's environment.
    export PHPRC=$2 PHP_INI_SCAN_DIR=/dev/null
}
