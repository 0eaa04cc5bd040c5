; A test of discovery: the pad moves a hero of 8x8, whom a hit stuns. It has no patterns, so there is nothing to see.
; The file that includes this gives OBJECTS, their first_places, and the subroutines move, look and test, which sets the carry
; for a hit.

SPRITES = $0200
HERO = 0
STUN_FRAMES = 40

.segment "HEADER"
  .byte "NES", $1A, 1, 0

.segment "COUNTS"
hits: .res 1 ; At $0300.

.zeropage
frame: .res 1
stunned: .res 1
pos_x: .res OBJECTS
pos_y: .res OBJECTS

.code
reset:
  sei
  ldx #$FF
  txs
  inx
: lda #0
  sta $00, x
  sta $0300, x
  lda #$FF
  sta SPRITES, x
  inx
  bne :-
  ldx #OBJECTS * 2 - 1
: lda first_places, x
  sta pos_x, x
  dex
  bpl :-
  lda #$80
  sta $2000
main:
  lda frame
: cmp frame
  beq :-
  jsr move
  lda stunned
  beq :+
  dec stunned
  bpl shown
: jsr steer
  jsr test
  bcc shown
  inc hits
  lda #STUN_FRAMES
  sta stunned
shown:
  jsr look
  jsr draw
  jmp main

.macro move_if_held operation, position
  .local up
  lda $4016
  lsr
  bcc up
  operation position + HERO
up:
.endmacro

steer:
  ldx #1
  stx $4016
  dex
  stx $4016
  .repeat 4
    lda $4016
  .endrepeat
  move_if_held dec, pos_y
  move_if_held inc, pos_y
  move_if_held dec, pos_x
  move_if_held inc, pos_x
  rts

draw:
  .repeat OBJECTS, object
    lda pos_y + object
    sta SPRITES + object * 4
    lda #object
    sta SPRITES + object * 4 + 1
    sta SPRITES + object * 4 + 2
    lda pos_x + object
    sta SPRITES + object * 4 + 3
  .endrepeat
  rts

nmi:
  pha
  lda #>SPRITES
  sta $4014
  inc frame
  pla
  rti

.segment "VECTORS"
  .word nmi, reset, nmi
