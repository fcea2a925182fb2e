#!/bin/sh
# Installs opencodez: one file, in one folder, without sudo. Nothing happens until the last line,
# so a download of this script that is cut short does nothing.
set -eu

# A release's copy of this script names the repository that it came from.
default_repo=''

usage() {
    cat <<'END'
usage: install.sh [OPTIONS]

  --version VERSION        a release such as 1.19.5+opencodez.2; default: the latest
  --dir FOLDER             default: ~/.local/bin
  --repo OWNER/REPO        where the releases are
  --force                  install over the same or a newer version
  --from-source [GIT_URL]  build instead of downloading
END
}

fail() {
    printf 'install.sh: %s\n' "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

matches() {
    [ "$(printf '%s' "$1" | wc -l)" -eq 0 ] && printf '%s\n' "$1" | grep -Eqx "$2"
}

read_options() {
    version='' dir='' force=false from_source=false git_url=''
    repo=${OPENCODEZ_RELEASE_REPO:-$default_repo}
    api=${OPENCODEZ_RELEASE_API:-https://api.github.com}
    while [ $# -gt 0 ]; do
        option=$1
        shift
        case $option in --*=*) set -- "${option#*=}" "$@" && option=${option%%=*} ;; esac
        case $option in
        --version | --dir | --repo) [ -n "${1:-}" ] || fail "$option needs a value" ;;
        esac
        case $option in
        --version) version=${1#v} && shift ;;
        --dir) dir=$1 && shift ;;
        --repo) repo=$1 && shift ;;
        --force) force=true ;;
        --from-source)
            from_source=true
            case ${1:--} in -*) ;; *) git_url=$1 && shift ;; esac
            ;;
        -h | --help) usage && exit ;;
        *) fail "unknown option $option; see --help" ;;
        esac
    done
    case $dir in
    '') dir=$HOME/.local/bin ;;
    \~ | \~/*) dir=$HOME${dir#?} ;;
    /*) ;;
    *) dir=$PWD/$dir ;;
    esac
    [ -z "$version" ] || check_version "$version"
    [ -n "$repo$git_url" ] || fail "this copy names no repository; give --repo OWNER/REPO or --from-source GIT_URL"
    [ -z "$repo" ] || matches "$repo" '[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+' || fail "the repository must be OWNER/REPO, not $repo"
}

check_version() {
    matches "$1" '[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?\+opencodez\.[0-9]+' ||
        fail "'$1' is not an opencodez release; one looks like 1.19.5+opencodez.2"
}

asset_name() {
    case $(uname -m) in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "there is no release for $(uname -m); try --from-source" ;;
    esac
    case $(uname -s) in
    Linux) echo "opencodez-linux-$cpu.tar.gz" ;;
    Darwin) echo "opencodez-darwin-$cpu.zip" ;;
    *) fail "there is no release for $(uname -s); on Windows, use install.ps1" ;;
    esac
}

# fetch URL FILE [HEADER] prints the HTTP status. The header stays out of the process list.
fetch() {
    url=$1 file=$2 header=${3:-}
    if matches "$url" 'http://(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?(/.*)?'; then
        set -- --proto '=http,https' --noproxy 'localhost,127.0.0.1,::1'
    else
        matches "$url" 'https://.*' || fail "$url is not HTTPS; plain HTTP is for loopback only"
        set -- --proto '=https'
    fi
    printf '%s\n' "$header" | curl -qsSLg "$@" -H @- --connect-timeout 30 --speed-limit 1 --speed-time 60 \
        -w '%{http_code}' -o "$file" "$url" || fail "cannot download $url"
}

# The values of a key in the release's JSON, whose strings of interest hold no comma or quote.
field() {
    tr ',{' '[\n*]' <"$work/release.json" | sed -n 's/^ *"'"$1"'" *: *"\([^"]*\)".*/\1/p'
}

fetch_release() {
    status=$(fetch "${api%/}/repos/$repo/releases/$1" "$work/release.json" \
        "${OPENCODEZ_RELEASE_TOKEN:+Authorization: Bearer $OPENCODEZ_RELEASE_TOKEN}")
}

find_release() {
    if [ -z "$version" ]; then
        fetch_release latest
    else
        fetch_release "tags/${version%+*}%2B${version#*+}"
        [ "$status" != 404 ] || fetch_release "tags/v${version%+*}%2B${version#*+}"
    fi
    case $status in
    200) ;;
    404) fail "$repo has no release${version:+ $version}, or is not public" ;;
    403 | 429) fail "the release service refused ($status), as it does past its rate limit; wait, or set OPENCODEZ_RELEASE_TOKEN" ;;
    *) fail "the release service answered $status" ;;
    esac
    tag=$(field tag_name | sed 's/^v//')
    check_version "$tag"
}

fetch_asset() {
    url=$(field browser_download_url | awk -F/ -v name="$1" '$NF == name { print; exit }')
    [ -n "$url" ] || fail "release $tag has no $1; try another --version, or --from-source"
    status=$(fetch "$url" "$work/$1")
    [ "$status" = 200 ] || fail "cannot download $url: the server answered $status"
}

# Whether release $1 comes after $2, leaving a prerelease's name aside.
is_newer() {
    echo "$1 $2" | sed 's/-[^+]*+/+/g; s/+opencodez//g' | tr . ' ' |
        awk '{ for (i = 1; i <= 4; i++) if ($i != $(i + 4)) exit $i < $(i + 4); exit 1 }'
}

is_needed() {
    installed=$("$dir/opencodez" update --current 2>/dev/null </dev/null) || return 0
    if $force; then
        return 0
    elif [ "$installed" = "$tag" ]; then
        echo "opencodez $tag is already in $dir; --force installs it again"
    elif [ -z "$version" ] && is_newer "$installed" "$tag"; then
        echo "opencodez $installed in $dir is newer than $tag; --force replaces it"
    else
        return 0
    fi
    return 1
}

download() {
    echo "Downloading opencodez $tag"
    fetch_asset SHA256SUMS
    fetch_asset "$asset"
    wanted=$(tr -d '\r*' <"$work/SHA256SUMS" | awk -v name="$asset" '$2 == name { print tolower($1) }')
    actual=$(if has sha256sum; then sha256sum; else shasum -a 256; fi <"$work/$asset")
    [ "${actual%% *}" = "$wanted" ] || fail "$asset does not match SHA256SUMS, so nothing was installed"
    case $asset in
    *.zip) unzip -p "$work/$asset" opencodez ;;
    *) tar -xzOf "$work/$asset" opencodez ;;
    esac >"$staged" || fail "cannot unpack $asset into $dir"
}

build() {
    git_url=${git_url:-https://github.com/$repo.git}
    for tool in git cmake cc; do
        has $tool || fail "building needs $tool"
    done
    echo "Building opencodez from $git_url"
    git -c advice.detachedHead=false clone -q --no-local --depth 1 ${version:+--branch "$version"} -- "$git_url" "$work/source"
    {
        cmake -S "$work/source" -B "$work/build" -DWITH_TESTS=OFF -DRELEASE_VERSION="$version" -DRELEASE_REPO="$repo" &&
            cmake --build "$work/build" --target opencodez -j "$(getconf _NPROCESSORS_ONLN)"
    } >"$work/log" 2>&1 </dev/null || {
        tail -n 30 "$work/log" >&2
        fail "the build failed; in a clone, './dev install build' installs the packages that it needs"
    }
    cp "$work/build/opencodez" "$staged"
    tag=$version
}

put_in_place() {
    chmod 755 "$staged"
    reported=$("$staged" update --current </dev/null) || fail "the program does not run here; try --from-source"
    [ "$reported" = "${tag:-$reported}" ] || fail "the program in release $tag says it is $reported"
    mv -f "$staged" "$dir/opencodez"
    echo "Installed opencodez $reported in $dir"
}

mention_path() {
    case :$PATH: in
    *:"${dir%/}":* | *:"${dir%/}"/:*) ;;
    *) printf '%s is not on your PATH. Add this to your shell profile:\n  export PATH="%s:%s"\n' "$dir" "$dir" "\$PATH" ;;
    esac
}

main() {
    read_options "$@"
    work=$(mktemp -d)
    staged=$dir/.opencodez-install.$$
    trap 'rm -rf "$work" "$staged"' EXIT
    trap 'exit 1' HUP INT TERM
    if ! $from_source; then
        has curl || fail "downloading needs curl"
        asset=$(asset_name)
        find_release
        is_needed || return 0
    fi
    { mkdir -p "$dir" && [ -w "$dir" ]; } || fail "cannot write to $dir; choose another folder with --dir"
    [ ! -d "$dir/opencodez" ] || fail "$dir/opencodez is a folder; choose another place with --dir"
    if $from_source; then build; else download; fi
    put_in_place
    mention_path
}

{ main "$@"; }
