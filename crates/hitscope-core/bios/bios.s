; A replacement for the Disk System's BIOS, written from the NESdev Wiki's description of its calls.
; All that it lacks is JAM, which stops the CPU at the address that was called, so that hitscope can name the call.

JAM = $02

PPU_CONTROL = $2000
PPU_MASK    = $2001
PPU_STATUS  = $2002
PPU_SCROLL  = $2005
PPU_ADDRESS = $2006
PPU_DATA    = $2007

; The BIOS keeps what it last wrote to these registers.
connector_copy = $F9
drive_copy     = $FA
strobe_copy    = $FB
scroll_y       = $FC
scroll_x       = $FD
mask_copy      = $FE
control_copy   = $FF

nmi_choice = $0100
irq_choice = $0101
reset_flag = $0102
reset_type = $0103

BOOTED     = $35
FIRST_BOOT = $AC
SOFT_RESET = $53

.macro at address
    .res address - *, JAM
.endmacro

.macro entry address, routine
    at address
    jmp routine
.endmacro

.segment "ENTRIES"
.org $E000
    entry $E149, delay_131_cycles
    entry $E153, delay_milliseconds
    entry $E161, hide_all
    entry $E16B, show_all
    entry $E171, hide_sprites
    entry $E178, show_sprites
    entry $E17E, hide_background
    entry $E185, show_background
    entry $E1B2, wait_for_blanking
    entry $E1F8, load_files
    at $E237                    ; AppendFile is WriteFile with no position.
    lda #$FF
    entry $E239, write_file
    entry $E2B7, check_file_count
    entry $E2BB, adjust_file_count
    entry $E301, set_last_file
    entry $E305, set_file_count
    entry $E7BB, write_structure
    entry $E844, fetch_direct_pointer
    entry $E86A, write_buffer
    entry $E8D2, prepare_string
    entry $E8E1, prepare_strings
    entry $E97D, pixel_to_name
    entry $E997, name_to_pixel
    entry $E9B1, random
    entry $E9C8, upload_sprites
    entry $E9D3, count_down
    entry $E9EB, read_pads
    entry $EA0D, merge_pads
    entry $EA1A, read_presses
    entry $EA1F, read_merged_presses
    entry $EA36, read_verified_presses
    entry $EA4C, read_merged_verified_presses
    entry $EA68, read_four_pads
    entry $EA84, fill_video
    entry $EAD2, fill_pages
    entry $EAEA, set_scroll
    entry $EAFD, jump_through_table
    entry $EBAF, move_tiles
.reloc

.segment "CODE"

reset:
    sei
    cld
    ldx #$FF
    txs
    lda #$10
    sta control_copy
    sta PPU_CONTROL
    lda #$06
    sta mask_copy
    sta PPU_MASK
    ldx #2
:   bit PPU_STATUS
    bpl :-
    dex
    bne :-
    stx scroll_x
    stx scroll_y
    stx strobe_copy
    stx $4010
    stx $4016
    stx $4022
    stx $4023
    lda #$83
    sta $4023
    lda #$2E
    sta drive_copy
    sta $4025
    lda #$FF
    sta connector_copy
    sta $4026
    lda #$0F
    sta $4015
    lda #$E8
    sta $408A
    lda #$C0
    sta $4017
    sta nmi_choice
    lda #$80
    sta $4080
    sta irq_choice

    lda reset_flag
    cmp #BOOTED
    bne boot
    lda reset_type
    cmp #FIRST_BOOT
    beq :+
    cmp #SOFT_RESET
    bne boot
:   lda #SOFT_RESET
    bne start_game

boot:
    lda #$7D
    sta buffer_limit
    jsr empty_buffer
    lda control_copy            ; The PPU ignored this while it warmed up.
    sta PPU_CONTROL
:   jsr load_files
    .word first_disk, boot_files
    bne :-
    lda #BOOTED
    sta reset_flag
    lda #FIRST_BOOT
start_game:
    sta reset_type
    jsr set_scroll
    cli
    jmp ($DFFC)

first_disk: .byte $FF, $FF, $FF, $FF, $FF, $FF, 0, 0, $FF, $FF
boot_files: .byte $FF

nmi:
    bit nmi_choice
    bpl @lower
    bvc :+
    jmp ($DFFA)
:   jmp ($DFF8)
@lower:
    bvc end_wait
    jmp ($DFF6)

wait_for_blanking:
    pha
    lda nmi_choice
    pha
    lda #0
    sta nmi_choice
    lda control_copy
    ora #$80
    sta control_copy
    sta PPU_CONTROL
:   jmp :-
end_wait:
    lda control_copy
    and #$7F
    sta control_copy
    sta PPU_CONTROL
    lda PPU_STATUS
    pla                         ; The interrupt's own three bytes.
    pla
    pla
    pla
    sta nmi_choice
    pla
    rts

; Games time their split screens by this path, so it does nothing else on the way to their handler.
irq:
    bit irq_choice
    bpl lacks_transfer
    bvc :+
    jmp ($DFFE)
:   pha
    lda $4030
    jsr delay_131_cycles
    pla
    rti

; A game that has the BIOS's interrupt move bytes for it comes to the address that the wiki gives for that.
lacks_transfer:
    jmp $E1CE

.include "disk.s"
.include "video.s"
.include "helpers.s"

.segment "VECTORS"
    .res 10, JAM
    .word nmi, reset, irq
