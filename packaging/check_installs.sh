#!/usr/bin/env bash
# Install the committed program as a wheel and from a git URL, and use each outside the checkout.
set -Eeuo pipefail
trap 'echo "$0: line $LINENO failed." >&2' ERR
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python3 -m venv environment
export PATH="$work/environment/bin:$PATH" CURVESIEVE_KERNELS="$work/kernels"

use() {
    local resources
    resources=$(python -c 'from curvesieve.resources import FOLDER; print(FOLDER)')
    [[ $resources == "$work"/* ]]
    diff -r "$root/docs" "$resources/manual"
    curvesieve-cli score "$resources/examples/gasification.csv" --y H2 --train 'run = 0' \
        --formulas "$resources/examples/gasification_h2.txt" --save example.sieve >scores.txt
    grep 'Unbounded at t = 915.01' scores.txt
    curvesieve example.sieve --export report.pdf
    [[ -s report.pdf ]]
    rm example.sieve report.pdf
    echo "$1 installs and runs."
}

pip wheel --quiet --no-deps "$root"
pip install --quiet --no-compile curvesieve-*.whl
use "The wheel"
pip uninstall --quiet --yes curvesieve
pip install --quiet "git+file://$root"
use "The git URL"
