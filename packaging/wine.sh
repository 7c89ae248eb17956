#!/usr/bin/env bash
# Build the Windows zip and installer on Linux, into dist/windows, and test both under Wine.
# It needs micromamba, and from Debian:
#   wine wine64 nsis xvfb xauth unzip fonts-dejavu-core binutils-mingw-w64-x86-64
# Name stages to run only those: bash packaging/wine.sh portable installer
set -Eeuo pipefail
trap 'echo "$0: line $LINENO failed." >&2' ERR
cd "$(dirname "$0")/.."
[[ ${CURVESIEVE_SCREEN:-} ]] || CURVESIEVE_SCREEN=virtual exec xvfb-run -a -s "-screen 0 1366x768x24" bash packaging/wine.sh "$@"

work=$PWD/build/wine dist=$PWD/dist/windows
export WINEPREFIX=$work/prefix WINEDEBUG=-all
# No dialog may wait for a click.
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe='
python=$WINEPREFIX/drive_c/python
trap 'wineserver -k || true' EXIT

# Python under Wine takes only pipes and terminals as its standard streams.
piped() { true | wine "$@" 2>&1 | cat; }

stage_prepare() {
    mkdir -p "$work"
    wine winecfg -v win10
    cp /usr/share/fonts/truetype/dejavu/*.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    # Windows 10 has this library and Wine 8 does not. The workbook reader wants one function of it.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 "$work/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    # Python 3.12 needs a call that Wine 8 lacks.
    [[ -d $python ]] || micromamba create -qy -p "$python" --platform win-64 -c conda-forge python=3.11
    # Wine's own C runtime lacks functions that numpy calls, and its own programs fail with Microsoft's.
    cp "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32"
    for program in python curvesieve curvesieve-cli; do
        wine reg add "HKCU\\Software\\Wine\\AppDefaults\\$program.exe\\DllOverrides" /v ucrtbase /d native /f
    done
    python3 -m venv "$work/tools"
    "$work/tools/bin/pip" install --quiet uv
}

stage_build() {
    local version
    version=$(sed -n 's/^#define PY_VERSION  *"\(.*\)".*/\1/p' "$python/include/patchlevel.h")
    "$work/tools/bin/uv" pip install --quiet --python "$work/tools" --python-version "$version" \
        --python-platform x86_64-pc-windows-msvc --target "$python/Lib/site-packages" \
        --reinstall-package curvesieve --requirement packaging/requirements.txt .
    WINEPATH='C:\python;C:\python\Library\bin' piped "$python/python.exe" packaging/build.py --installed \
        --dist dist/windows
    python3 packaging/installer.py "$dist/curvesieve"
}

self_test() {
    local status=0
    rm -f "$work/self-test.log"
    piped "$1/curvesieve.exe" --self-test "Z:$work/self-test.log" >/dev/null || status=$?
    cat "$work/self-test.log"
    ((status == 0))
    piped "$1/curvesieve-cli.exe" score "Z:$1/examples/gasification.csv" --y H2 --train 'run = 0' \
        --formulas "Z:$1/examples/gasification_h2.txt" | grep -a 'Unbounded at t = 915.01'
}

stage_portable() {
    local place="$WINEPREFIX/drive_c/Génie des procédés"
    rm -rf "$place"
    unzip -q "$dist"/curvesieve-*.zip -d "$place"
    self_test "$place/curvesieve"
    rm -rf "$place"
}

registered() { wine reg query 'HKCU\Software\Classes\.sieve' >/dev/null 2>&1; }

stage_installer() {
    local home
    home=$WINEPREFIX/drive_c/users/$(id -un)/AppData/Local/Programs/CurveSieve
    wine "$dist"/curvesieve-*-setup.exe /S
    registered
    self_test "$home"
    touch "$home/examples/mine.sieve"
    wine "$home/uninstall.exe" /S
    wineserver -w
    # Only the user's own file may be left.
    rm "$home/examples/mine.sieve"
    rmdir "$home/examples" "$home"
    if registered; then
        echo ".sieve is still registered." >&2
        exit 1
    fi
}

export LC_ALL=C.UTF-8
(($#)) || set -- prepare build portable installer
for stage; do
    echo "== $stage, at $SECONDS s"
    "stage_$stage"
done
echo "== all passed, in $SECONDS s"
