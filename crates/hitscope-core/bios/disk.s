; Reading and writing files. Each call passes over the disk from its start, and polls for each byte.

DRIVE_OUT     = $4024
DRIVE_CONTROL = $4025
DRIVE_FLAGS   = $4030
DRIVE_IN      = $4031
DRIVE_STATUS  = $4032

MOTOR    = $01
HOLD     = $02
READ     = $04
CHECKSUM = $10
BLOCK    = $40

disk_id      = $00
request      = $02              ; A list of files, or the header of one to write.
saved_stack  = $04
file_count   = $06
position     = $07
boot_limit   = $08
is_skipped   = $09
address      = $0A
size         = $0C
files_loaded = $0E
argument     = $0F

ERROR_NO_DISK    = $01
ERROR_BLOCK      = $21          ; Plus the number of the block that was expected.
ERROR_DISK_ENDED = $28
ERROR_COUNT      = $31

; Takes one pointer or two from behind the JSR to the routine that calls this, and notes where an error returns to.
take_one_pointer:
    ldy #2
    bne :+
take_two_pointers:
    ldy #4
:   sta argument
    tsx
    lda $0103, x
    sta address
    tya
    clc
    adc address
    sta $0103, x
    lda $0104, x
    sta address + 1
    adc #0
    sta $0104, x
    inx
    inx
    stx saved_stack
:   lda (address), y
    dey
    sta disk_id, y
    bne :-
    rts

succeed:
    lda #0
; Ends the whole call with the error in A.
finish:
    ldx saved_stack
    txs
    tax
    jsr stop_drive
    ldy files_loaded
    txa
    rts

stop_drive:
    lda #READ | HOLD
; A has the bits for the drive. The mirroring stays.
set_drive:
    ora #$20
    eor drive_copy
    and #$F7
    eor drive_copy
    sta drive_copy
    sta DRIVE_CONTROL
    rts

start_drive:
    jsr stop_drive
    lda #READ | MOTOR
    jsr set_drive
:   lda DRIVE_STATUS
    lsr a
    bcs @empty
    lsr a
    bcs :-
    rts
@empty:
    lda #ERROR_NO_DISK
    jmp finish

wait_for_byte:
    bit DRIVE_FLAGS
    bmi :+
    lda DRIVE_STATUS
    and #3
    beq wait_for_byte
    lda #ERROR_DISK_ENDED
    jmp finish
:   rts

read_byte:
    jsr wait_for_byte
    lda DRIVE_IN
    rts

write_byte:
    pha
    jsr wait_for_byte
    pla
    sta DRIVE_OUT
    rts

; Skips Y bytes.
skip_bytes:
    jsr read_byte
    dey
    bne skip_bytes
    rts

; A is the number of the block that must come.
begin_reading:
    pha
    ldy #5                      ; What a rewritten block left of the old one lies early in the gap.
    jsr delay_milliseconds
    lda DRIVE_IN
    lda #READ | MOTOR | BLOCK
    jsr set_drive
    pla
    sta size
    jsr read_byte
    cmp size
    bne :+
    rts
:   lda size
    clc
    adc #ERROR_BLOCK
    jmp finish

end_reading:
    ldy #2
    jsr skip_bytes
    lda #READ | MOTOR
    jmp set_drive

begin_writing:
    pha
    lda #MOTOR
    jsr set_drive
    ldy #10
    jsr delay_milliseconds
    sty DRIVE_OUT
    lda #MOTOR | BLOCK
    jsr set_drive
    lda #$80
    jsr write_byte
    pla
    jmp write_byte

end_writing:
    jsr wait_for_byte
    lda #MOTOR | BLOCK | CHECKSUM
    jsr set_drive
    jsr delay_131_cycles
    jsr delay_131_cycles
    jsr delay_131_cycles
    lda #READ | MOTOR
    jmp set_drive

id_errors: .byte $04, $05, $05, $05, $05, $06, $07, $08, $09, $10

; Starts the drive and checks that this is the disk that was asked for.
open_disk:
    lda #0
    sta files_loaded
    jsr start_drive
    lda #1
    jsr begin_reading
    ldy #14
    jsr skip_bytes
@compare:
    jsr read_byte
    cmp (disk_id), y
    beq :+
    lda (disk_id), y
    cmp #$FF                    ; Anything will do.
    beq :+
    lda id_errors, y
    jmp finish
:   iny
    cpy #10
    bne @compare
    jsr read_byte
    sta boot_limit
    ldy #30
    jsr skip_bytes
    jmp end_reading

read_file_count:
    jsr open_disk
    lda #2
    jsr begin_reading
    jsr read_byte
    sta file_count
    jmp end_reading

write_file_count:
    jsr open_disk
    lda #2
    jsr begin_writing
    lda argument
    jsr write_byte
    jmp end_writing

; Clears `is_skipped` if the file whose id is in A is wanted.
match_file:
    tax
    ldy #0
    lda (request), y
    cmp #$FF
    bne @listed
    cpx boot_limit
    bcc @wanted
    beq @wanted
    rts
@listed:
    txa
    cmp (request), y
    beq @wanted
    iny
    lda (request), y
    cmp #$FF
    beq :+
    cpy #20
    bne @listed
:   rts
@wanted:
    inc files_loaded
    lda #0
    sta is_skipped
    rts

; Reads the next file's header, and returns its id.
read_file_header:
    lda #$FF
    sta is_skipped
    lda #3
    jsr begin_reading
    jsr read_byte
    jsr read_byte
    pha
    ldy #8
    jsr skip_bytes
:   jsr read_byte
    sta address, y              ; And then `size`.
    iny
    cpy #4
    bne :-
    jsr read_byte
    sta $05                     ; Not zero: the file is for the PPU.
    jsr end_reading
    pla
    rts

; Counts a byte of a file. Sets the carry if there was one left.
count_byte:
    lda size
    bne :+
    cmp size + 1
    clc
    beq @done
    dec size + 1
:   dec size
    sec
@done:
    rts

next_address:
    inc address
    bne :+
    inc address + 1
:   rts

aim_ppu:
    jsr hide_all
    lda PPU_STATUS
    lda address + 1
    sta PPU_ADDRESS
    lda address
    sta PPU_ADDRESS
    rts

read_file_data:
    bit is_skipped
    bmi @begin
    lda $05
    beq :+
    jsr aim_ppu
    jmp @begin
:   lda address + 1             ; The zero page and the stack are never loaded.
    cmp #$20
    bcs @begin
    and #$06
    bne @begin
    dec is_skipped
@begin:
    lda size
    pha
    lda #4
    jsr begin_reading
    pla
    sta size
    ldy #0
@next:
    jsr count_byte
    bcc @done
    jsr read_byte
    bit is_skipped
    bmi @next
    ldx $05
    beq :+
    sta PPU_DATA
    bne @next
:   sta (address), y
    jsr next_address
    jmp @next
@done:
    jmp end_reading

load_files:
    jsr take_two_pointers
    jsr read_file_count
@next:
    dec file_count
    lda file_count
    cmp #$FF
    beq @done
    jsr read_file_header
    jsr match_file
    jsr read_file_data
    jmp @next
@done:
    jmp succeed

write_file:
    jsr take_two_pointers
    jsr read_file_count
    lda argument
    cmp #$FF
    bne :+
    lda file_count
    sta argument
:   sta position
@skip:
    lda position
    beq @header
    jsr read_file_header
    jsr read_file_data
    dec position
    jmp @skip
@header:
    lda #3
    jsr begin_writing
    lda argument
    jsr write_byte
    ldy #0
:   lda (request), y
    jsr write_byte
    iny
    cpy #14
    bne :-
    jsr end_writing
    jsr write_file_data
    inc argument
    jsr write_file_count
    jmp succeed

write_file_data:
    ldy #11
    lda (request), y
    sta size
    iny
    lda (request), y
    sta size + 1
    ldy #14
    lda (request), y
    sta address
    iny
    lda (request), y
    sta address + 1
    iny
    lda (request), y
    sta $05
    beq :+
    jsr aim_ppu
    lda PPU_DATA                ; The PPU's reads come one late.
:   lda #4
    jsr begin_writing
    ldy #0
@next:
    jsr count_byte
    bcc @done
    lda $05
    beq :+
    lda PPU_DATA
    jmp @write
:   lda (address), y
    jsr next_address
@write:
    jsr write_byte
    jmp @next
@done:
    jmp end_writing

set_last_file:
    clc
    adc #1
set_file_count:
    jsr take_one_pointer
store_count:
    jsr write_file_count
    jmp succeed

check_file_count:
    jsr take_one_pointer
    jsr files_beyond_argument
    jmp store_count

adjust_file_count:
    jsr take_one_pointer
    jsr files_beyond_argument
    sta argument
    jmp store_count

files_beyond_argument:
    jsr read_file_count
    lda file_count
    sec
    sbc argument
    bcc :+
    rts
:   lda #ERROR_COUNT
    jmp finish
