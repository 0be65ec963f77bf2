# shellcheck shell=bash
# What the scripts in tools/ share. Sourcing it moves to the top of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=$(nproc)
compiler_packages=(gcc libc6-dev make autoconf automake libtool pkgconf)
library_packages=(libcsv-dev libsqlite3-dev libzstd-dev libcbor-dev libyaml-dev libxxhash-dev libjansson-dev
    liblua5.4-dev libutf8proc-dev libsndfile1-dev libsamplerate0-dev libpng-dev libuv1-dev zlib1g-dev)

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
    "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists at hand" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
        -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
    need_packages "${compiler_packages[@]}" "${library_packages[@]}" libassimp-dev "$@"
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
    cp tests/viewer/*.js tests/viewer/package*.json build/node/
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

# Makes the named targets in the tree itself, configuring it first if nobody has.
make_in_tree() {
    if [[ ! -f Makefile || ! -f configure ]]; then
        quietly autoreconf -i
        quietly ./configure
    fi
    make -s -j"$jobs" V=0 "$@"
}

# configure_variant NAME [CONFIGURE_ARGUMENT...]
# Sets up build/NAME/ as a configured tree of links to the sources. Automake refuses to build in
# another folder once the tree itself is configured, or when the sources' path has a space.
configure_variant() {
    local folder=build/$1 entry
    shift
    mkdir -p "$folder"
    for entry in src tests tools; do
        [[ ! -d $folder/$entry ]] || find "$folder/$entry" -xtype l -delete
        find "$entry" -type d -printf "$folder/%p\0" | xargs -0 mkdir -p
        find "$entry" -type f ! -name '*.l[oa]' ! -name '*.o' ! -path '*/.*' |
            while IFS= read -r file; do
                [[ -L $folder/$file ]] || ln -sr "$file" "$folder/$file"
            done
    done
    for entry in Makefile.am configure.ac README.md CHANGELOG.md docs examples packaging replays schema; do
        [[ ! -e $entry ]] || ln -sfn "../../$entry" "$folder/$entry"
    done
    (
        wanted="$PWD $*"
        cd "$folder"
        [[ -f .configured && $(<.configured) == "$wanted" ]] && make Makefile &>/dev/null && exit
        [[ ! -f Makefile ]] || quietly make clean || true
        quietly autoreconf -i && quietly ./configure "$@" && echo "$wanted" >.configured
    )
}

# Prints the value of one of the Makefile's variables in a configured folder, a word a line.
make_variable() {
    make -s --no-print-directory -C "$1" --eval "print-variable: ; @printf '%s\n' \$($2)" \
        print-variable
}

# For the scripts that compile without libtool: asks the Makefile for the sources in the named
# variables, has it generate what it generates, and sets `sources`, `flags` and `libraries`. Their
# paths hold inside build/gcc/.
list_sources() {
    local variable generated
    configure_variant gcc CC=gcc --enable-werror
    mapfile -t generated < <(make_variable build/gcc BUILT_SOURCES | grep .)
    ((${#generated[@]} == 0)) || quietly make -C build/gcc "${generated[@]}"
    mapfile -t sources < <(for variable; do
        make_variable build/gcc "$variable"
        make_variable build/gcc "nodist_$variable"
    done | grep '\.c$')
    ((${#sources[@]} == 0)) || quietly make -C build/gcc "${sources[@]}"
    mapfile -t flags < <(for variable in DEFS AM_CPPFLAGS AM_CFLAGS; do
        make_variable build/gcc "$variable"
    done)
    # shellcheck disable=SC2034 # For the caller.
    mapfile -t libraries < <(make_variable build/gcc DEPS_LIBS)
}

# compile_program NAME COMPILER [FLAG...] -- [LINK_FLAG...]
# Builds build/NAME/program from `sources`, compiling again only what has changed.
compile_program() {
    local folder=../$1 command=()
    mkdir -p "build/$1"
    shift
    while [[ $1 != -- ]]; do
        command+=("$1")
        shift
    done
    shift
    cat >"build/gcc/$folder/rules.new" <<END
objects := ${sources[*]/#/$folder/}
objects := \$(objects:.c=.o)
$folder/program: \$(objects)
	${command[*]@Q} -pthread \$^ ${*@Q} -o \$@
$folder/%.o: %.c $folder/rules.mk
	mkdir -p \$(@D)
	${command[*]@Q} ${flags[*]@Q} -Wno-error -MMD -MP -c \$< -o \$@
-include \$(objects:.o=.d)
END
    (
        cd build/gcc
        cmp -s "$folder"/rules.{new,mk} || mv "$folder"/rules.{new,mk}
        make -rs -j"$jobs" -f "$folder/rules.mk"
    )
}
