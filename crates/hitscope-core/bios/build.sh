#!/usr/bin/env bash
# Builds bios.bin into a folder (default: this one). Needs cc65.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ca65 -I "$here" "$here/bios.s" -o "$work/bios.o"
ld65 -C "$here/bios.cfg" "$work/bios.o" -o "${1:-$here}/bios.bin"
