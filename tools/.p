#!/bin/bash
# Usage: tools/portability [BUILD...]
# Shows that other compilers and processors give the same bits. Each build must verify replays/, and
# write the same log for each example as the first build does.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"
shopt -s nullglob

builds=(gcc-O2 gcc-O0 clang-O2 clang-O0 aarch64 i686 s390x)
declare -A debian_name=([aarch64]=arm64 [i686]=i386 [s390x]=s390x)
declare -A qemu_name=([aarch64]=aarch64 [i686]=i386 [s390x]=s390x)
logs=build/portability

# Unpacks another architecture's libraries under build/. apt gets a state of its own, in which
# nothing is installed, so this needs no root and changes nothing on the machine.
make_sysroot() {
    local root=$PWD/build/sysroot-$1 package
    [[ -f $root/packages && $(<"$root/packages") == "${library_packages[*]}" ]] && return
    rm -rf "$root"
    mkdir -p "$root"/apt/{lists,archives}/partial
    touch "$root/apt/status"
    local apt=(apt-get -qq -o "APT::Architecture=${debian_name[$1]}"
        -o "APT::Architectures=${debian_name[$1]}" -o "Dir::State=$root/apt"
        -o "Dir::State::status=$root/apt/status" -o "Dir::Cache=$root/apt"
        -o Debug::NoLocking=true -o Acquire::Languages=none -o Acquire::Retries=3)
    # Another vendor's repository may lack the architecture.
    quietly "${apt[@]}" update || true
    quietly "${apt[@]}" install --download-only --no-install-recommends -y "${library_packages[@]}"
    for package in "$root"/apt/archives/*.deb; do
        # The C library is the cross compiler's own.
        [[ ${package##*/} =~ ^(libc6|libc-|linux-libc|libgcc) ]] || dpkg -x "$package" "$root"
    done
    rm -rf "$root/apt"
    echo "${library_packages[*]}" >"$root/packages"
}

# Compiles the build, and sets `troupe` to the command that runs it.
prepare() {
    troupe=("build/portable-$1/program")
    if [[ ! -v debian_name[$1] ]]; then
        need_packages "${1%-*}"
        compile_program "portable-$1" "${1%-*}" "-${1#*-}" -- "${libraries[@]}" -lm
        return
    fi
    local triplet=$1-linux-gnu multiarch=${qemu_name[$1]}-linux-gnu root=../sysroot-$1
    if [[ $(dpkg --print-architecture) == "${debian_name[$1]}" ]]; then
        compile_program "portable-$1" gcc -O2 -- "${libraries[@]}" -lm
        return
    fi
    need_packages qemu-user "gcc-$triplet" "libc6-dev-${debian_name[$1]}-cross"
    make_sysroot "$1"
    compile_program "portable-$1" "$triplet-gcc" -O2 -D_FILE_OFFSET_BITS=64 \
        -isystem "$root/usr/include" -isystem "$root/usr/include/$multiarch" -- \
        "-L$root/usr/lib/$multiarch" "-Wl,-rpath-link,$root/usr/lib/$multiarch:$root/lib/$multiarch" \
        "${libraries[@]}" -lm
    root=build/sysroot-$1
    troupe=("qemu-${qemu_name[$1]}" -L "/usr/$triplet"
        -E "LD_LIBRARY_PATH=/usr/$triplet/lib:$root/usr/lib/$multiarch:$root/lib/$multiarch"
        "${troupe[@]}")
}

# verify LABEL COMMAND...
verify() {
    local label=$1 example log examples=(examples/*.yaml)
    shift
    ((${#examples[@]})) || die "there are no examples to compare"
    quietly "$@" replay replays/ || die "$label: replays/ does not verify"
    for example in "${examples[@]}"; do
        log=$logs/$label-$(basename "$example" .yaml).log
        quietly "$@" run "$example" --no-db --log "$log" || die "$label: $example does not run"
        cmp <(zstd -dcq "$log") <(zstd -dcq "${log/$label/${builds[0]}}") ||
            die "$log differs from the log of ${builds[0]}; compare them with 'troupe diff'"
    done
    echo "$label: replays/ verifies, and ${#examples[@]} examples give the same logs"
}

for build; do
    [[ " ${builds[*]} " == *" $build "* ]] || die "no build '$build'; the builds are: ${builds[*]}"
done
(($# == 0)) || builds=("$@")
need_build_packages zstd
list_sources build_libcore_la_SOURCES build_libcli_la_SOURCES build_troupe_SOURCES
rm -rf "$logs"
mkdir -p "$logs"

for build in "${builds[@]}"; do
    prepare "$build"
    quietly "${troupe[@]}" --version
"${troupe[@]}" --version; continue
    [[ $build == "${builds[0]}" ]] || continue
    first_core=$(taskset -cp $$ | sed -E 's/.*: ([0-9]+).*/\1/')
    verify one-core taskset -c "$first_core" "${troupe[@]}"
    verify dirty-memory env MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4 \
        "${troupe[@]}"
done
