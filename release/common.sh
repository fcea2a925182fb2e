# shellcheck shell=bash disable=SC2034
# What the scripts of this folder share.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dist=${DIST:-$root/dist}
cache=${RELEASE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/opencodez-build}
archives=(opencodez-linux-{x64,arm64}.tar.gz opencodez-darwin-{x64,arm64}.zip)

fail() {
    echo "release/${0##*/}: $*" >&2
    exit 1
}

check_release_version() {
    local number='(0|[1-9][0-9]{0,8})'
    [[ $1 =~ ^$number\.$number\.$number(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?\+opencodez\.$number$ ]] ||
        fail "'$1' is not a release version; one looks like 1.19.5+opencodez.2"
}

host_archive() {
    local cpu
    case $(uname -m) in
    x86_64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "there are no releases for $(uname -m)" ;;
    esac
    case $(uname -s) in
    Linux) echo "opencodez-linux-$cpu.tar.gz" ;;
    Darwin) echo "opencodez-darwin-$cpu.zip" ;;
    *) fail "there are no releases for $(uname -s)" ;;
    esac
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}
