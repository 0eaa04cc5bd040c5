#!/usr/bin/env bash
# Builds lab.nes, lab.fds, lab.lbl and demo.fm2 into a folder (default: this one). Needs cc65.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

ca65 -g -I "$here" "$here/lab.s" -o "$work/lab.o"
ld65 -C "$here/lab.cfg" "$work/lab.o" -o "$out/lab.nes" -Ln "$work/lab.lbl"
grep -E ' \.[a-z][a-z_]*$' "$work/lab.lbl" | LC_ALL=C sort -u > "$out/lab.lbl"
ca65 -D DISK -I "$here" "$here/lab.s" -o "$work/disk.o"
ld65 -C "$here/disk.cfg" "$work/disk.o" -o "$out/lab.fds"

checksum=$(printf '%b' "$(tail -c +17 "$out/lab.nes" | md5sum | cut -c1-32 | sed 's/../\\x&/g')" | base64)
{
  printf '%s\n' 'version 3' 'emuVersion 20605' 'rerecordCount 0' 'palFlag 0' 'romFilename lab' "romChecksum base64:$checksum" \
    'guid 00000000-0000-0000-0000-000000000000' 'fourscore 0' 'port0 1' 'port1 0' 'port2 0' 'NewPPU 1' 'RAMInitOption 2'
  awk 'function hold(frames, held,    pad, at, letter) {
         for (at = 1; at <= 8; at++) { letter = substr("RLDUTSBA", at, 1); pad = pad (index(held, letter) ? letter : ".") }
         while (frames-- > 0) print "|0|" pad "|||"
       }
       BEGIN { hold(1, "") }
       /^[0-9]/ { for (left = NF > 2 ? substr($3, 2) + 0 : 1; left > 0; left--) { hold($1, $2); hold($4 + 0, "") } }' "$here/demo.txt"
} > "$out/demo.fm2"
