#!/usr/bin/env bash
# Builds discovery's test ROMs into a folder (default: this one). Needs cc65.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for rom in forms open feet grid band nearest gate rooms capped waiting maze; do
  ca65 -I "$here" "$here/$rom.s" -o "$work/$rom.o"
  ld65 -C "$here/forms.cfg" "$work/$rom.o" -o "${1:-$here}/$rom.nes"
done
