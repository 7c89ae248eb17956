#!/usr/bin/env bash
# Use the Linux archive as on a locked-down computer: check_bundle.sh dist/curvesieve-*.tar.gz
# There is no Python on the path, the home folder is new, and the program's folder is read-only.
set -Eeuo pipefail
trap 'echo "$0: line $LINENO failed." >&2' ERR
unset TMPDIR
work=$(mktemp -d /tmp/curvesieve.XXXXXX)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
place="$work/Génie des procédés"
program="$place/curvesieve"
mkdir -m 777 "$work/home" "$place"
tar -xzf "$1" -C "$place"
chmod -R a+rX,a-w "$place"
chmod 755 "$work"
diff -r "$(dirname "$0")/../docs" "$program/manual"
cd "$place"

# Root could write there all the same.
user=()
((EUID)) || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
bare=(env -i "HOME=$work/home" PATH=/nowhere LANG=C.UTF-8)
for name in "${!OPENBLAS_@}"; do bare+=("$name=${!name}"); done

# shellcheck disable=SC2016 # The inner shell hands the virtual screen on.
"${user[@]}" timeout 900 xvfb-run -a -s '-screen 0 1366x768x24' \
    strace -f -qq --seccomp-bpf -e trace=socket -e signal=none -o "$work/home/sockets" \
    bash -c 'exec "${@:2}" "DISPLAY=$DISPLAY" "XAUTHORITY=$XAUTHORITY" "$1" --self-test "$0"' \
    "$work/home/log" "$program/curvesieve" "${bare[@]}"
grep -q 'screen: xcb' "$work/home/log"

"${user[@]}" "${bare[@]}" "$program/curvesieve-cli" score "$program/examples/gasification.csv" --y H2 \
    --train 'run = 0' --formulas "$program/examples/gasification_h2.txt" | grep 'Unbounded at t = 915.01'

# The connection to the screen shows that the trace works.
grep -q AF_UNIX "$work/home/sockets"
if grep AF_INET "$work/home/sockets"; then
    echo "The program opened a network socket." >&2
    exit 1
fi
if find "$work/home" -name '*.kernel' | grep .; then
    echo "These kernels had to be compiled, so they were not shipped." >&2
    exit 1
fi
echo "The bundle works, compiled nothing and opened no network socket."
