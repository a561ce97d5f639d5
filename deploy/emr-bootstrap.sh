#!/usr/bin/env bash
# An Amazon EMR bootstrap action that installs the connector, and a catalog if one is given.
# Untested on EMR: it has only run on local files and folders.
#
#   emr-bootstrap.sh [--trino N] ZIP [NAME.properties]
#
# Each is an s3:// address or a local path. PLUGIN_DIR and CATALOG_DIR replace EMR's folders.
# On a release of EMR that the script does not know, --trino gives Trino's release.
set -euo pipefail

plugin_dir=${PLUGIN_DIR:-/usr/lib/trino/plugin}
catalog_dir=${CATALOG_DIR:-/etc/trino/conf.dist/catalog}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

fetch() {
    case $1 in
        s3://*) aws s3 cp --only-show-errors "$1" "$2" ;;
        *) cp -- "$1" "$2" ;;
    esac
}

# EMR runs bootstrap actions as the user hadoop.
as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints the release of Trino. Bootstrap actions run before EMR installs it, and EMR's own release then tells.
find_trino_release() {
    local jars=("${plugin_dir%/*}"/lib/*trino-spi-*.jar) info=${EMR_INFO:-/mnt/var/lib/info/extraInstanceData.json} label=
    if [[ -f ${jars[0]} && ${jars[0]} =~ trino-spi-([0-9]+)[^/]*$ ]]; then
        echo "${BASH_REMATCH[1]}"
        return
    fi
    [[ ! -r $info ]] || label=$(sed -n 's/.*"releaseLabel" *: *"emr-\([0-9.]*\).*/\1/p' "$info")
    case $label in
        7.12.*) echo 476 ;;
        7.13.*) echo 479 ;;
        [56].* | 7.?.* | 7.1[01].*) fail "the Trino of EMR $label is older than 476, which the connector needs" ;;
        *) fail "cannot tell which release of Trino this is: add the arguments --trino N before the zip" ;;
    esac
}

if [[ ${1:-} == --trino ]]; then
    [[ ${2:-} =~ ^[0-9]+$ ]] || fail "--trino needs a release, such as 483"
    release=$2
    shift 2
fi
(($# == 1 || $# == 2)) || fail "usage: ${0##*/} [--trino N] ZIP [NAME.properties]"
[[ $# == 1 || $2 == *.properties ]] || fail "the catalog's name must end in .properties: $2"

umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fetch "$1" "$work/plugin.zip"
(($# == 1)) || fetch "$2" "$work/catalog"
unzip -q "$work/plugin.zip" -d "$work/unzipped"
folders=("$work"/unzipped/trino-hudi-native-*)
[[ -d ${folders[0]} ]] || fail "$1 is not a zip of trino-hudi-native"

# Trino does not start with a zip for another release, and the whole cluster would then fail much later.
release=${release:-$(find_trino_release)}
built=$(unzip -p "${folders[0]}"/*adapter-common-*.jar '*/build.properties')
first=$(sed -n 's/^first=//p' <<<"$built")
last=$(sed -n 's/^last=//p' <<<"$built")
((first <= release && release <= last)) ||
    fail "$1 is for Trino $first to $last, but this is Trino $release: build the zip with bin/package --trino $release"

# The folder's name has no version, so that a second run replaces the plugin.
as_root mkdir -p "$plugin_dir"
as_root rm -rf "$plugin_dir/hudi-native"
as_root cp -R "${folders[0]}" "$plugin_dir/hudi-native"
(($# == 1)) || as_root install -D -m 644 "$work/catalog" "$catalog_dir/${2##*/}"
echo "Installed ${folders[0]##*/} in $plugin_dir/hudi-native"
