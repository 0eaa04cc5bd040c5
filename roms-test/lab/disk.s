; The blocks that make the lab a disk for the Famicom Disk System: one file of code, and one of tiles.

.macro file_header number, name, address, size, kind
    .byte 3, number, number, name
    .word address, size
    .byte kind, 4
.endmacro

.segment "HEADER"
    .byte 1, "*NINTENDO-HVC*", 0, "LAB ", 0, 0, 0, 0, 0
    .byte 1                     ; The last file that loads at boot.
    .res 30, $FF
    .byte 2, 2
    file_header 0, "PROGRAM ", $A000, $4000, 0

.segment "SECOND"
    file_header 1, "TILES   ", $0000, $2000, 1
