; Tests of one axis. The pad moves a hero. A beam hurts it at any height, and a watcher only turns to look at it.
; It has no patterns, so there is nothing to see.

SPRITES = $0200
HERO = 0
BEAM = 1
WATCHER = 2
STUN_FRAMES = 40

.segment "HEADER"
  .byte "NES", $1A, 1, 0

.segment "COUNTS"
hits: .res 1 ; At $0300.

.zeropage
frame: .res 1
stunned: .res 1
is_watched: .res 1
pos_x: .res 3
pos_y: .res 3

.segment "FORMS"
; Sets the carry if the hero's 8 pixels meet the beam's 8.
test_beam:
  lda pos_x + HERO
  sec
  sbc pos_x + BEAM
  clc
  adc #7
  cmp #15
  bcs :+
  sec
  rts
: clc
  rts

look:
  lda #0
  sta is_watched
  lda pos_x + HERO
  sec
  sbc pos_x + WATCHER
  clc
  adc #20
  cmp #41
  bcs :+
  inc is_watched
: rts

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
  ldx #5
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
  inc pos_x + BEAM
  dec pos_x + WATCHER
  lda stunned
  beq :+
  dec stunned
  bpl shown
: jsr steer
  jsr test_beam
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
  .repeat 3, object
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

first_places:
  .byte 120, 20, 200 ; x
  .byte 150, 40, 80 ; y

.segment "VECTORS"
  .word nmi, reset, nmi
