; A test of `why`: a game seen from above, of two rooms that lead into each other at both sides. Changing rooms takes
; control away for a while, and is no harm. A foe in the first room at once puts the hero back at the start.

SPRITES = $0200
START_X = 40
START_Y = 100
FOE_X = 180
FOE_Y = 100
SIZE = 16
LEFT_EDGE = 8
RIGHT_EDGE = 232
FRAMES_OF_PASSAGE = 40

.segment "HEADER"
  .byte "NES", $1A, 1, 0

.segment "COUNTS"
deaths: .res 1 ; At $0300.
passages: .res 1

.zeropage
frame: .res 1
pad: .res 1

.bss
hero_x: .res 1
hero_y: .res 1
room: .res 1
health: .res 1

.segment "FORMS"
.code
reset:
  sei
  ldx #$FF
  txs
  .repeat 3
: bit $2002
  bpl :-
  .endrepeat
  inx
: lda #0
  sta $00, x
  sta $0300, x
  lda #$FF
  sta SPRITES, x
  inx
  bne :-
  jsr load_art
  jsr put_back
  jsr draw_room
main:
  jsr wait
  jsr read_pad
  jsr walk
  jsr meet_foe
.ifdef HAS_WALLS
  jsr meet_walls
.endif
  jsr pass_edges
  jsr draw_figures
  jmp main

wait:
  lda frame
: cmp frame
  beq :-
  rts

read_pad:
  lda #1
  sta $4016
  sta pad
  lsr
  sta $4016
: lda $4016
  lsr
  rol pad
  bcc :-
  rts

.macro step instruction, position
  .local not_held
  lsr
  bcc not_held
  instruction position
  instruction position
not_held:
.endmacro

walk:
  lda pad
  step inc, hero_x
  step dec, hero_x
  step inc, hero_y
  step dec, hero_y
  rts

.macro leave_unless_near position, foe
  lda position
  sec
  sbc #foe - SIZE + 1
  cmp #2 * SIZE - 1
  bcs done
.endmacro

meet_foe:
  lda room
  bne done
  leave_unless_near hero_x, FOE_X
  leave_unless_near hero_y, FOE_Y
  inc deaths
.ifdef HAS_GAME_OVER
  lda hero_x
  sec
  sbc #KNOCK_BACK
  sta hero_x
.if FULL_HEALTH > 1
  ldx health
  cpx #FULL_HEALTH
  bcc :+
  ldx #FULL_HEALTH
: dex
  stx health
  bne done
.endif
: jsr wait
  jsr read_pad
  lda pad
  and #$10 ; Start.
  beq :-
  lda #0
  sta $2001
  jsr wait
  jsr wait
  lda #FULL_HEALTH
  sta health
  jmp draw_room
.endif
put_back:
.ifdef HAS_GAME_OVER
  lda #FULL_HEALTH
  sta health
.endif
  lda #START_X
  sta hero_x
  lda #START_Y
  sta hero_y
done:
  rts

pass_edges:
  ldy #RIGHT_EDGE - 2
  lda hero_x
  cmp #LEFT_EDGE
  bcc :+
  ldy #LEFT_EDGE + 2
  cmp #RIGHT_EDGE
  bcc done
: sty hero_x
  inc passages
  lda room
  eor #1
  sta room
  ldx #FRAMES_OF_PASSAGE
: jsr wait
  dex
  bne :-
draw_room:
  lda #0
  sta $2000
  sta $2001
  ldx #$20
  stx $2006
  sta $2006
  ldy #4
  tax
: txa
  and #1
  asl
  ora room
  ora #4
  sta $2007
  inx
  bne :-
  dey
  bne :-
.ifdef HAS_WALLS
  jsr draw_walls
.endif
  sty $2005
  sty $2005
  lda #$A0 ; NMI, and 8x16 sprites.
  sta $2000
  lda #$1E
  sta $2001
  rts

; A figure's left edge is in A, and its top in Y.
.macro draw_figure slot, palette
  sta SPRITES + slot * 8 + 3
  clc
  adc #8
  sta SPRITES + slot * 8 + 7
  dey
  .repeat 2, half
    sty SPRITES + slot * 8 + half * 4
    lda #2 * slot
    sta SPRITES + slot * 8 + half * 4 + 1
    lda #palette
    sta SPRITES + slot * 8 + half * 4 + 2
  .endrepeat
.endmacro

draw_figures:
  lda hero_x
  ldy hero_y
  draw_figure 0, 0
  ldy #FOE_Y
  lda room
  beq :+
  ldy #0
: lda #FOE_X
  draw_figure 1, 1
  rts

; Two tiles for each figure, and two for each room.
load_art:
  ldx #0
  stx $2006
  stx $2006
: txa
  lsr
  lsr
  lsr
  lsr
  tay
  lda stripes, y
  sta $2007
  inx
  bpl :-
  lda #$3F
  sta $2006
  ldx #0
  stx $2006
: stx $2007
  inx
  cpx #32
  bne :-
  rts

stripes:
  .byte $7E, $7E, $FF, $FF, $11, $22, $44, $88

nmi:
  pha
  lda #>SPRITES
  sta $4014
  inc frame
  pla
  rti

.segment "VECTORS"
  .word nmi, reset, nmi
