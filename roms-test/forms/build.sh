#!/usr/bin/env bash
# Builds forms.nes into a folder (default: this one). Needs cc65.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

ca65 -I "$here" "$here/world.s" -o "$work/forms.o"
ld65 -C "$here/forms.cfg" "$work/forms.o" -o "${1:-$here}/forms.nes"
