# Shared by the developer commands: paths, messages and system packages.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Downloads and tools live outside the checkout, so that every clone shares them.
cache=${CASSANDRA_PHP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cassandra-php}
export root cache

say() { printf '%s\n' "$*" >&2; }

die() {
    say "${0##*/}: $*"
    exit 1
}

# Prints the comment that opens the calling script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

# For a command that takes no arguments but --help.
refuse_arguments() {
    case ${1:-} in
    '') ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
}

has() { command -v "$1" >/dev/null; }

# Installs Debian packages, or lists them where that is not possible.
install_packages() {
    (($#)) || return 0
    has apt-get || die "install what these Debian packages provide, then run this again: $*"
    local as_root=()
    if ((EUID != 0)); then
        has sudo || die "run this as root, then try again: apt-get install $*"
        as_root=(sudo)
    fi
    say "Installing system packages: $*"
    # One unreachable third-party source fails the update, but need not fail the installation.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "$@" >/dev/null </dev/null ||
        die "could not install: $*"
}

# Takes pairs of a Debian package and a shell test, and installs the packages whose test fails.
require() {
    local missing=()
    while (($#)); do
        eval "$2" &>/dev/null || missing+=("$1")
        shift 2
    done
    install_packages "${missing[@]}"
}

# Takes a package as `name=version`, and its program if that has another name. Prints the directory of its
# conda-forge installation.
conda_package() {
    local home=$cache/${1/=/-}
    if [[ ! -x $home/bin/${2:-${1%%=*}} ]]; then
        has micromamba || die "$1 comes from conda-forge: install micromamba, then run this again"
        say "Installing $1 in $home"
        micromamba create --yes --quiet --prefix "$home" --override-channels --channel conda-forge "$1" >&2 ||
            die "could not install $1"
    fi
    echo "$home"
}

project_version() { sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml"; }

is_listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
