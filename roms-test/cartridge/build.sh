#!/usr/bin/env bash
# Builds the five games in the forms of the 1980s into a folder (default: this one). Needs cc65.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for rom in edges point radii threshold ninth; do
  ca65 -I "$here" "$here/$rom.s" -o "$work/$rom.o"
  ld65 -C "$here/cartridge.cfg" "$work/$rom.o" -o "${1:-$here}/$rom.nes"
done
