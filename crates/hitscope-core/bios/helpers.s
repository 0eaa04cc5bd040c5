; The calls for time, controllers and memory.

; With the JSR and the entry's JMP.
delay_131_cycles:
    pha
    lda #21
    sec
:   sbc #1
    bne :-
    bit $00
    pla
    rts

; 1,790 cycles for each of Y.
delay_milliseconds:
    ldx #254
:   nop
    dex
    bne :-
    nop
    nop
    nop
    dey
    bne delay_milliseconds
    rts

; Takes the pointer behind the JSR to the routine that calls this, and has that routine return past it.
fetch_direct_pointer:
    tsx
    lda $0103, x
    sta $05
    clc
    adc #2
    sta $0103, x
    lda $0104, x
    sta $06
    adc #0
    sta $0104, x
    ldy #1
    lda ($05), y
    sta $00
    iny
    lda ($05), y
    sta $01
    rts

; The table follows the JSR, and A is the entry.
jump_through_table:
    sec
    rol a
    tay
    pla
    sta $00
    pla
    sta $01
    lda ($00), y
    tax
    iny
    lda ($00), y
    sta $01
    stx $00
    jmp ($0000)

; Fills pages X to Y with A. The pointer that this uses is filled last.
fill_pages:
    pha
    stx $00
    sty $01
    tya
    sec
    sbc $00
    tax
    pla
    ldy #0
    sty $00
@page:
    ldy $01
    beq @zero_page
    ldy #0
:   sta ($00), y
    iny
    bne :-
    dec $01
    dex
    cpx #$FF
    bne @page
    rts
@zero_page:
    sta $00, y
    iny
    bne @zero_page
    rts

; Shifts the Y bytes from X right by one bit. The new bit is bit 1 of the first two, joined by exclusive or.
random:
    lda $00, x
    eor $01, x
    lsr a
    lsr a
:   ror $00, x
    inx
    dey
    bne :-
    rts

; The counter at X goes from 9 to 0 and round again. Those up to A count down on each call, and those up to Y on each round.
count_down:
    stx $00
    dec $00, x
    bpl :+
    lda #9
    sta $00, x
    tya
:   tax
@next:
    cpx $00
    beq @done
    lda $00, x
    beq :+
    dec $00, x
:   dex
    jmp @next
@done:
    rts

pads      = $F5
held_pads = $F7

; The two built-in pads go to `pads`, and the two on the expansion port to $00 and $01.
read_pads:
    ldx strobe_copy
    inx
    stx $4016
    dex
    stx $4016
    ldx #8
:   lda $4016
    lsr a
    rol pads
    lsr a
    rol $00
    lda $4017
    lsr a
    rol pads + 1
    lsr a
    rol $01
    dex
    bne :-
    rts

read_merged_pads:
    jsr read_pads
merge_pads:
    lda $00
    ora pads
    sta pads
    lda $01
    ora pads + 1
    sta pads + 1
    rts

; A sample of the DMC can spoil a read, so this reads until two agree.
.macro read_twice reader
    jsr reader
:   ldy pads
    lda pads + 1
    pha
    jsr reader
    pla
    cmp pads + 1
    bne :-
    cpy pads
    bne :-
.endmacro

read_merged_verified_presses:
    read_twice read_merged_pads
    jmp find_presses
read_verified_presses:
    read_twice read_pads
    jmp find_presses
read_merged_presses:
    jsr read_merged_pads
    jmp find_presses
read_presses:
    jsr read_pads
; Leaves the new presses in `pads`, and all that is held in `held_pads`.
find_presses:
    ldx #1
:   lda pads, x
    tay
    eor held_pads, x
    and pads, x
    sta pads, x
    sty held_pads, x
    dex
    bpl :-
    rts

; Leaves the new presses of four pads from $F1, and what they hold from $F5.
read_four_pads:
    ldx #3
:   lda pads, x
    eor #$FF
    sta $F1, x
    dex
    bpl :-
    jsr read_pads
    lda $00
    sta pads + 2
    lda $01
    sta pads + 3
    ldx #3
:   lda pads, x
    and $F1, x
    sta $F1, x
    dex
    bpl :-
    rts
