# Builds a thread-safe PHP, which Debian does not package, from Debian's source package into the cache.
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

zts_package=php$(php -r 'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION;')
zts=$cache/$zts_package-zts

# Unpacks the upstream sources into the current directory. The system's apt lists are left as they are.
fetch_php_source() {
    mkdir -p apt/lists/partial apt/sources
    apt-get indextargets --format "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] \
\$(REPO_URI) \$(RELEASE) \$(COMPONENT)" 'Created-By: Packages' 'Origin: Debian' | sort -u >apt/sources/php.list
    [[ -s apt/sources/php.list ]] || die "apt knows no Debian mirror: run apt-get update, on Debian"
    local private=(-qq -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Etc::SourceParts=$PWD/apt/sources"
        -o Dir::Etc::SourceList=/dev/null -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
        -o "APT::Sandbox::User=$(id -un)")
    apt-get "${private[@]}" update
    apt-get "${private[@]}" source --download-only "$zts_package"
    tar --extract --strip-components 1 --file "$zts_package"_*.orig.tar.xz
}

# Leaves bin/php, bin/php-config and lib/libphp.so in $zts.
require_zts_php() {
    [[ ! -f $zts/complete ]] || return 0
    has apt-get || die "this needs Debian's apt, to fetch PHP's sources"
    require make 'has make' pkg-config 'has pkg-config' xz-utils 'has xz'
    say "Building a thread-safe PHP in $zts, which takes a few minutes"
    rm -rf "$zts"
    mkdir -p "$zts/source"
    (
        cd "$zts/source" || exit
        fetch_php_source &&
            CFLAGS=-O0 ./configure --prefix="$zts" --disable-all --disable-cgi --disable-phpdbg \
                --enable-zts --enable-embed --disable-zend-signals &&
            make -j "$(nproc)" && make install
    ) >"$zts/build.log" 2>&1 || die "the build failed: see $zts/build.log"
    rm -rf "$zts/source"
    touch "$zts/complete"
}
