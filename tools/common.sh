# shellcheck shell=bash
# What the scripts in tools/ share. Sourcing it moves to the top of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=$(nproc)
compiler_packages=(gcc libc6-dev make autoconf automake pkgconf)
library_packages=(libcsv-dev libsqlite3-dev libzstd-dev libcbor-dev libyaml-dev libxxhash-dev
    libjansson-dev liblua5.4-dev libutf8proc-dev libsndfile1-dev libsamplerate0-dev libuv1-dev
    zlib1g-dev libedit-dev libcairo2-dev libpango1.0-dev)

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Installs those of the named Debian packages that are missing. Elsewhere it only lists them.
need_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. What follows needs your system's equivalents of: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    mkdir -p build
    (
        flock 9 # tools/check runs two stages at once.
        "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists at hand" >&2
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
            -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >/dev/null
    ) 9>build/packages.lock
}

need_build_packages() {
    need_packages "${compiler_packages[@]}" "${library_packages[@]}" libassimp-dev fonts-dejavu-core "$@"
}

need_sanitizers() {
    local version
    need_packages clang llvm
    version=$(clang -dumpversion)
    need_packages "libclang-rt-${version%%.*}-dev"
}

# Installs the viewer's pinned checking tools in build/node/, beside copies of the files that
# import them, so that nothing is added to the source folders.
need_node_tools() {
    command -v npm >/dev/null || need_packages nodejs npm
    mkdir -p build/node
    cp -u tests/viewer/*.js tests/viewer/package*.json build/node/
    cmp -s build/node/{package-lock.json,node_modules/.installed} && return
    echo "Installing the packages of tests/viewer/package.json"
    (cd build/node && quietly npm ci --ignore-scripts --no-audit --no-fund) &&
        cp build/node/{package-lock.json,node_modules/.installed}
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# Writes ./configure and Makefile.in if they are missing or stale. Several builds share them, and
# would otherwise each try to write them at once.
run_autotools() {
    local inputs
    mapfile -t inputs < <(find configure.ac Makefile.am packaging src tests -name '*.a[cm]')
    if [[ ! -f configure || ! -f Makefile.in || $(find "${inputs[@]}" -newer Makefile.in) ]]; then
        quietly autoreconf -i
        touch Makefile.in
    fi
}

# Makes the named targets in build/, the developer's own build. If nobody has configured it, it
# gets the defaults.
make_default_build() {
    run_autotools
    [[ -f build/Makefile ]] || quietly ./configure
    quietly make -C build -j"$jobs" "$@"
}

# configure_build NAME [CONFIGURE_ARGUMENT...]
# Sets up build/NAME/. It starts afresh if the arguments have changed, or the checkout has moved.
configure_build() {
    local folder=build/$1 wanted="$PWD $*"
    shift
    run_autotools
    [[ -f $folder/arguments && $(<"$folder/arguments") == "$wanted" ]] && return
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && quietly ../../configure "$@") && echo "$wanted" >"$folder/arguments"
}

# make_build NAME TARGET...
make_build() {
    quietly make -C "build/$1" -j"$jobs" "${@:2}"
}

# The build that most checks share. tests/tools/install-test compiles the same files again in other
# folders, and gets their objects from this cache.
export CCACHE_DIR=$PWD/build/ccache CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1 CCACHE_MAXSIZE=500M
gcc_build_arguments=(CC='ccache gcc' --enable-werror)
configure_gcc_build() {
    need_packages ccache
    configure_build gcc "${gcc_build_arguments[@]}"
}

# The build in which each function has its own section, and no call has been optimised away, as
# tools/check-layers needs. tools/portability runs it too.
configure_unoptimised_build() {
    configure_build gcc-O0 CC=gcc --enable-werror \
        CFLAGS='-O0 -ffunction-sections -fdata-sections -fno-stack-protector'
}

# make_variable FOLDER NAME...
# Prints the values of a build's Makefile variables, a word a line.
make_variable() {
    local folder=$1 name values=
    shift
    for name; do values+=" \$($name)"; done
    quietly make -C "$folder" Makefile
    make -s --no-print-directory -C "$folder" --eval "print: ; @printf '%s\n' $values" print
}

# Prints the flags with which a build compiles, a word a line, for use from the top folder.
compiler_flags() {
    printf '%s\n' -Isrc -Itests "-I$1"
    make_variable "$1" DEFS AM_CPPFLAGS AM_CFLAGS | grep -v '^-I\.\./'
}
