; The background, and drawing sprites.

.macro seek column, row
    lda #>($2000 + (row) * 32 + (column))
    sta PPUADDR
    lda #<($2000 + (row) * 32 + (column))
    sta PPUADDR
.endmacro

.rodata
colours:
    .byte $0F, $01, $11, $30,  $0F, $03, $13, $38,  $0F, $07, $17, $27,  $0F, $0C, $1C, $3C
    .byte $0F, $12, $21, $30,  $0F, $06, $16, $37,  $0F, $00, $10, $30,  $0F, $28, $38, $30
; The palette of each four rows.
bands:  .byte $55, $05, $00, $00, $00, $00, $F0, $FF
footer: .byte " HITS 00  HURT 00  SELECT: NEXT", 0

.code
; Writes X tiles of A.
fill:
    sta PPUDATA
    dex
    bne fill
    rts

; Writes the text at (pointer),y and leaves Y after its end.
print:
    lda (pointer), y
    iny
    cmp #0
    beq :+
    sta PPUDATA
    bne print
:   rts

; Draws the room whose texts are at (pointer), and leaves Y after them.
draw_room:
    lda #$3F
    sta PPUADDR
    ldx #0
    stx PPUADDR
:   lda colours, x
    sta PPUDATA
    inx
    cpx #32
    bne :-
    seek 0, 0
    lda #1
    sta scratch
    ldy #4
    ldx #0
@sky:
    lda scratch         ; A shift register scatters the stars.
    asl
    bcc :+
    eor #$1D
:   sta scratch
    cmp #11
    bcs @dark
    lda room
    cmp #SPRITE_ZERO_ROOM
    beq @dark           ; There, every lit pixel is solid.
    lda scratch
    and #1
    ora #TILE_STAR
    bne :+
@dark:
    lda #0
:   sta PPUDATA
    inx
    bne @sky
    dey
    bne @sky
    seek 0, 0
    lda #0
    ldx #6 * 32
    jsr fill
    lda #TILE_RULE
    ldx #32
    jsr fill
    seek 0, 26
    lda #TILE_FLOOR
    ldx #32
    jsr fill
    lda #0
    ldx #3 * 32
    jsr fill
@band:
    lda bands, y
    ldx #8
    jsr fill
    iny
    cpy #8
    bne @band
    seek 0, 27
:   lda footer, x
    sta PPUDATA
    inx
    cpx #31
    bne :-
    seek 2, 2
    ldy #0
    jsr print
    seek 2, 4
    jmp print

; Bricks in every row of the field, and the same in `wall`.
draw_wall:
    lda #$04
    sta PPUCTRL
    ldy #WALL_COLUMNS - 1
@column:
    lda #>($2000 + 8 * 32)
    sta PPUADDR
    tya
    ora #WALL_COLUMN
    sta PPUADDR
    lda #TILE_BRICK
    ldx #16
    jsr fill
    dey
    bpl @column
    ldx #16 * WALL_COLUMNS
:   sta wall + 8 * WALL_COLUMNS - 1, x
    dex
    bne :-
    stx PPUCTRL
    ldy #$D5
@tint:
    lda #$23
    sta PPUADDR
    sty PPUADDR
    lda #$AA
    sta PPUDATA
    tya
    clc
    adc #8
    tay
    cpy #$F5
    bne @tint
    rts

.macro print_number number
    lda number + 1
    ora #'0'
    sta PPUDATA
    lda number
    ora #'0'
    sta PPUDATA
.endmacro

update_screen:
    seek 6, 27
    print_number score
    seek 15, 27
    print_number damage
    lda broken_tile + 1
    beq :+
    sta PPUADDR
    lda broken_tile
    sta PPUADDR
    lda #0
    sta PPUDATA
    sta broken_tile + 1
:   lda scroll
    sta PPUSCROLL
    lda #0
    sta PPUSCROLL
    lda #$80
    sta PPUCTRL
    lda #$1E
    sta PPUMASK
    rts

; Draws figure A with its corner at scratch, scratch+1. scratch+2 is ORed into the attributes. Keeps X.
draw_figure:
    stx scratch + 3
    tay
    ldx next_sprite
@part:
    lda figures, y
    cmp #END_OF_FIGURE
    beq @done
    clc
    adc scratch
    sta OAM + 3, x
    lda figures + 1, y
    clc
    adc scratch + 1
    sta OAM, x
    dec OAM, x          ; A sprite appears one line below its Y.
    lda figures + 2, y
    sta OAM + 1, x
    lda figures + 3, y
    ora scratch + 2
    sta OAM + 2, x
    .repeat 4
    inx
    iny
    .endrepeat
    bne @part
@done:
    stx next_sprite
    ldx scratch + 3
    rts

; Draws figure A at the corner of box A.
draw_at_box:
    ldy a_x
    sty scratch
    ldy a_y
    sty scratch + 1
    ldy #0
    sty scratch + 2
    jmp draw_figure

.macro flash_if timer
    lda timer
    and #2
    beq :+
    lda #3
:   sta scratch + 2
.endmacro

draw_objects:
    lda player_x
    sta scratch
    lda player_y
    sta scratch + 1
    flash_if hurt
    lda room
    cmp #SPRITE_ZERO_ROOM
    lda #<(figure_player - figures)
    bcc :+
    lda #<(figure_probe - figures)
:   jsr draw_figure
    ldx enemy_count
@enemy:
    dex
    bmi @shots
    lda enemy_x, x
    sta scratch
    lda enemy_y, x
    sta scratch + 1
    flash_if {enemy_flash, x}
    ldy enemy_type, x
    lda types + Type::figure, y
    jsr draw_figure
    jmp @enemy
@shots:
    ldx #MAX_SHOTS - 1
    lda #0
    sta scratch + 2
@shot:
    lda shot_x, x
    beq :+
    sta scratch
    lda shot_y, x
    sta scratch + 1
    lda #<(figure_shot - figures)
    jsr draw_figure
:   dex
    bpl @shot
    ldx next_sprite
    lda #$F8
:   sta OAM, x
    .repeat 4
    inx
    .endrepeat
    bne :-
    rts
