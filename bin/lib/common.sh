# shellcheck shell=bash
# What the scripts in bin/ share: the project's root, and a JDK and Maven to build it with.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
program=${0##*/}

say() {
    echo "$*" >&2
}

fail() {
    say "$program: $*"
    exit 1
}

# Prints the comment at the top of the running script.
print_usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# Prints the folders that may be a JDK. JDK_FOLDERS, a colon-separated list of folders of JDKs, replaces the usual ones.
list_jdk_candidates() {
    local folders=(/usr/lib/jvm /usr/java /opt /opt/java /Library/Java/JavaVirtualMachines
        "${HOME:-}/Library/Java/JavaVirtualMachines" "${HOME:-}/.sdkman/candidates/java" "${HOME:-}/.jdks")
    local folder home javac
    echo "${JAVA_HOME:-}"
    if [[ -n ${JDK_FOLDERS:-} ]]; then
        IFS=: read -r -a folders <<<"$JDK_FOLDERS"
    elif javac=$(command -v javac) && javac=$(readlink -f "$javac" 2>/dev/null); then
        echo "${javac%/bin/javac}"
    fi
    for folder in "${folders[@]}"; do
        for home in "$folder"/*; do
            printf '%s\n' "$home" "$home/Contents/Home"
        done
    done
}

# find_jdk OLDEST NEWEST: prints the home of the first JDK whose major version is in that range.
find_jdk() {
    local home version
    while IFS= read -r home; do
        [[ -x $home/bin/javac && -r $home/release ]] || continue
        version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
        if ((${version:-0} >= $1 && ${version:-0} <= $2)); then
            echo "$home"
            return
        fi
    done <<<"$(list_jdk_candidates)"
    return 1
}

# Points JAVA_HOME at a JDK that can build the project and run Trino.
use_project_jdk() {
    JAVA_HOME=$(find_jdk 25 999) ||
        fail "no JDK 25 found: install one (for example from https://adoptium.net) and set JAVA_HOME to it"
    export JAVA_HOME
}

require_maven() {
    command -v mvn >/dev/null || fail "Maven not found: install Maven 3.8 or later and put mvn on the PATH"
}

# Runs Maven in the project's root.
maven() {
    require_maven
    (cd "$root" && mvn --batch-mode --no-transfer-progress "$@")
}

# build_quietly WHAT MAVEN_ARGUMENT...: names each module as Maven reaches it, and shows the rest only on failure.
build_quietly() {
    local what=$1 log=$root/target/$program-build.log
    shift
    require_maven
    say "Building $what (the first build downloads its libraries from Maven Central)"
    mkdir -p "$root/target"
    if ! maven "$@" 2>&1 | tee "$log" | while IFS= read -r line; do
        if [[ $line =~ Building\ ([a-z0-9-]+)\ .*(\[[0-9]+/[0-9]+\]) ]]; then
            say "  ${BASH_REMATCH[2]} ${BASH_REMATCH[1]}"
        fi
    done; then
        grep -m 20 'ERROR' "$log" >&2 || tail -n 20 "$log" >&2
        fail "the build failed; its log is $log"
    fi
}

# is_up_to_date PRODUCT SOURCE...: whether the product exists and no source has changed since it was made.
is_up_to_date() {
    local product=$1
    shift
    [[ -f $product && -z $(find "$@" -newer "$product" -print -quit 2>/dev/null) ]]
}

# run_launcher CLASS ARGUMENT...: replaces this script with a main class of tools, compiled first if need be.
run_launcher() {
    local module=$root/tools
    use_project_jdk
    # bin/test deletes the classes, and leaves none if its build fails early.
    if [[ ! -d $module/target/classes ]] ||
        ! is_up_to_date "$module/target/launcher.classpath" "$root/pom.xml" "$module/pom.xml" "$module/src/main"; then
        build_quietly "the launcher" --projects tools compile
    fi
    exec "$JAVA_HOME/bin/java" -XX:+UseSerialGC -Dproject.root="$root" \
        -cp "$module/target/classes:$(<"$module/target/launcher.classpath")" "$@"
}

# enter_hudi_module MODULE: builds one of the modules that have Hudi's library, enters it, and sets hudi_jvm_options.
enter_hudi_module() {
    use_project_jdk
    cd "$root/$1" || exit
    if ! is_up_to_date target/test.classpath ../pom.xml \
        ../{adapters/*,format,metadata-client,split-manager,reader,regions,connector,differential-tests,"$1"}/{pom.xml,src}; then
        build_quietly "$1" --activate-profiles benchmarks --projects "$1" --also-make test-compile \
            dependency:build-classpath -Dmdep.outputFile=target/test.classpath -Dmdep.regenerateFile=true
    fi
    export AWS_EC2_METADATA_DISABLED=true LC_ALL=C.UTF-8
    # shellcheck disable=SC2034 # The calling script reads it.
    hudi_jvm_options=(-Xmx3g -XX:ReservedCodeCacheSize=256m --add-modules=jdk.incubator.vector
        --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -Dairlift.quiet=true -Dproject.root="$root")
}
