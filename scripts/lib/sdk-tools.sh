# shellcheck shell=bash
# Shared by the commands that work through an installed TornadoVM SDK.

# run_sdk_tool COMMAND ARGUMENT...: builds java/sdk-tools if it has changed, then runs one of its commands.
run_sdk_tool() {
    local root module jar
    root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
    module=$root/java/sdk-tools
    jar=$module/target/sdk-tools.jar
    if [[ ! -f $jar || -n $(find "$module/src" "$module/pom.xml" -newer "$jar" -print -quit) ]]; then
        (cd "$root" && mvn --quiet --batch-mode --projects java/sdk-tools package -Dmaven.test.skip) >&2
        touch "$jar"
    fi
    exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Dproject.root="$root" -jar "$jar" "$@"
}
