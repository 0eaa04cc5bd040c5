; The calls for the PPU.

buffer_limit = $0300
buffer_end   = $0301
buffer       = $0302

SHOW_BACKGROUND = $08
SHOW_SPRITES    = $10

hide_all:
    lda #<~(SHOW_BACKGROUND | SHOW_SPRITES)
    bne keep_mask
hide_sprites:
    lda #<~SHOW_SPRITES
    bne keep_mask
hide_background:
    lda #<~SHOW_BACKGROUND
keep_mask:
    and mask_copy
    jmp set_mask
show_all:
    lda #SHOW_BACKGROUND | SHOW_SPRITES
    bne add_to_mask
show_sprites:
    lda #SHOW_SPRITES
    bne add_to_mask
show_background:
    lda #SHOW_BACKGROUND
add_to_mask:
    ora mask_copy
set_mask:
    sta mask_copy
    sta PPU_MASK
    rts

set_scroll:
    lda PPU_STATUS
    lda scroll_x
    sta PPU_SCROLL
    lda scroll_y
    sta PPU_SCROLL
    lda control_copy
    sta PPU_CONTROL
    rts

upload_sprites:
    lda #0
    sta $2003
    lda #2
    sta $4014
    rts

step_across:
    lda PPU_STATUS
    lda control_copy
    and #$FB
    sta control_copy
    sta PPU_CONTROL
    rts

; With rendering off, the screen takes the colour that the address points at.
leave_palette:
    lda #$3F
    sta PPU_ADDRESS
    lda #0
    sta PPU_ADDRESS
    sta PPU_ADDRESS
    sta PPU_ADDRESS
    rts

; Moves the pointer at $00 on by A.
advance:
    clc
    adc $00
    sta $00
    bcc :+
    inc $01
:   rts

write_structure:
    jsr fetch_direct_pointer
    jsr step_across
@next:
    ldy #0
    lda ($00), y
    bmi @end
    cmp #$4C
    beq @call
    cmp #$60
    beq @return
    jsr write_run
    jmp @next
@call:
    lda $01
    pha
    lda $00
    pha
    iny
    lda ($00), y
    tax
    iny
    lda ($00), y
    sta $01
    stx $00
    jmp @next
@return:
    pla
    sta $00
    pla
    sta $01
    lda #3
    jsr advance
    jmp @next
@end:
    jmp step_across

; An address, then `DFLL LLLL` (downwards, fill, length), then the data.
write_run:
    pha
    sta PPU_ADDRESS
    iny
    lda ($00), y
    sta PPU_ADDRESS
    iny
    lda ($00), y
    asl a
    lda control_copy
    bcc :+
    ora #$04
:   sta PPU_CONTROL
    lda ($00), y
    and #$3F
    bne :+
    lda #64
:   tax
    lda ($00), y
    asl a
    bmi @fill
:   iny
    lda ($00), y
    sta PPU_DATA
    dex
    bne :-
    beq @done
@fill:
    iny
    lda ($00), y
:   sta PPU_DATA
    dex
    bne :-
@done:
    iny
    tya
    jsr advance
    pla
    cmp #$3F
    bne :+
    jmp leave_palette
:   rts

write_buffer:
    jsr step_across
    ldy #0
@next:
    lda buffer, y
    bmi empty_buffer
    pha
    sta PPU_ADDRESS
    lda buffer + 1, y
    sta PPU_ADDRESS
    ldx buffer + 2, y
:   lda buffer + 3, y
    sta PPU_DATA
    iny
    dex
    bne :-
    iny
    iny
    iny
    pla
    cmp #$3F
    bne @next
    jsr leave_palette
    jmp @next
empty_buffer:
    lda #$FF
    sta buffer
    lda #0
    sta buffer_end
    rts

string_address = $02
string_length  = $04
rows_left      = $05

prepare_string:
    stx string_address
    sta string_address + 1
    sty string_length
    jsr fetch_direct_pointer
; Returns $FF, or 1 if the string does not fit.
add_string:
    lda buffer_end
    clc
    adc #3
    bcs @full
    adc string_length
    bcs @full
    cmp buffer_limit
    bcs @full
    ldx buffer_end
    sta buffer_end
    lda string_address + 1
    sta buffer, x
    lda string_address
    sta buffer + 1, x
    lda string_length
    sta buffer + 2, x
    ldy #0
:   lda ($00), y
    sta buffer + 3, x
    inx
    iny
    cpy string_length
    bne :-
    lda #$FF
    sta buffer + 3, x
    rts
@full:
    lda #1
    rts

; The data begins with its height and width, four bits each.
prepare_strings:
    stx string_address
    sta string_address + 1
    jsr fetch_direct_pointer
    ldy #0
    lda ($00), y
    and #$0F
    sta string_length
    lda ($00), y
    lsr a
    lsr a
    lsr a
    lsr a
    sta rows_left
    lda #1
@row:
    jsr advance
    jsr add_string
    bpl @done
    lda string_address
    clc
    adc #32
    sta string_address
    bcc :+
    inc string_address + 1
:   lda string_length
    dec rows_left
    bne @row
    lda #$FF
@done:
    rts

; From y and x in $02 and $03 to an address in $00 and $01, high byte first.
pixel_to_name:
    lda #$08
    sta $00
    lda $02
    and #$F8
    asl a
    rol $00
    asl a
    rol $00
    sta $01
    lda $03
    lsr a
    lsr a
    lsr a
    ora $01
    sta $01
    rts

name_to_pixel:
    lda $01
    asl a
    asl a
    asl a
    sta $03
    lda $01
    and #$E0
    sta $02
    lda $00
    lsr a
    ror $02
    lsr a
    ror $02
    rts

; Fills Y rows of tiles from page A with X, or else a nametable with X and its attributes with Y.
fill_video:
    sta $00
    sty $02
    jsr step_across
    lda $00
    sta PPU_ADDRESS
    ldy #0
    sty PPU_ADDRESS
    cmp #$20
    bcs @nametable
:   stx PPU_DATA
    dey
    bne :-
    dec $02
    bne :-
    rts
@nametable:
    ldy #240
:   stx PPU_DATA
    stx PPU_DATA
    stx PPU_DATA
    stx PPU_DATA
    dey
    bne :-
    lda $02
    ldy #64
:   sta PPU_DATA
    dey
    bne :-
    rts

tile_flags = $02                ; `AAAA MMRF`: the address's low bits, the planes, read, the fill bit.
tiles_left = $03
tile_fill  = $04

move_tiles:
    sta tile_flags
    stx tiles_left
    ldx PPU_STATUS
    sty PPU_ADDRESS
    and #$F0
    sta PPU_ADDRESS
    jsr step_across
    jsr fetch_direct_pointer
    lda tile_flags
    lsr a
    ldx #0
    bcc :+
    dex
:   stx tile_fill
    lsr a
    bcc @tile
    lda PPU_DATA                ; The PPU's reads come one late.
@tile:
    lda tile_flags
    and #$0C
    lsr a
    tax
    lda plane_sources, x
    jsr move_plane
    lda plane_sources + 1, x
    jsr move_plane
    dec tiles_left
    bne @tile
    rts

DATA     = 0
FILL     = 1
FLIPPED  = 2                    ; The data of the plane after it, flipped by the fill bit.
plane_sources: .byte DATA, DATA, DATA, FILL, FILL, DATA, FLIPPED, DATA

move_plane:
    sta $05
    ldy #0
@byte:
    lda tile_flags
    and #$02
    bne @read
    lda $05
    cmp #FILL
    lda ($00), y
    bcc @write
    eor tile_fill
    pha
    lda $05
    cmp #FLIPPED
    pla
    bcs @write
    lda tile_fill
@write:
    sta PPU_DATA
    jmp @moved
@read:
    lda $05
    cmp #FILL
    lda PPU_DATA
    bcs @moved
    sta ($00), y
@moved:
    iny
    cpy #8
    bne @byte
    lda $05
    bne :+
    tya
    jmp advance
:   rts
