; A test of discovery: a hero and some foes, all 16x16, bounce about by themselves. Each pair of foes is tested against the
; hero in another way. It has no patterns, so there is nothing to see.
; The file that includes this gives FORMS, and the subroutines start_forms, follow and own_position.

FOES = FORMS * 2
HERO = FOES ; The last slot.
SPRITES = $0200
LEAST = 72
MOST = 152

.segment "HEADER"
  .byte "NES", $1A, 1, 0

.segment "COUNTS"
hits_low: .res 16 ; By form, at $0300.
hits_high: .res 16

.zeropage
frame: .res 1
temp: .res 3

.bss
pos_x: .res FOES + 1
pos_y: .res FOES + 1
speed_x: .res FOES + 1
speed_y: .res FOES + 1

hero_x = pos_x + HERO
hero_y = pos_y + HERO

; Form N begins at $C000 + N * $100, takes a foe's slot in X, and counts its hits.
.macro form
  .segment "FORMS"
  .align $100
.endmacro

.macro count_hit number
  .local counted
  inc hits_low + number
  bne counted
  inc hits_high + number
counted:
.endmacro

.code
reset:
  sei
  ldx #$FF
  txs
  inx
  txa
: sta $00, x
  .repeat 5, page
    sta $0300 + page * $100, x
  .endrepeat
  inx
  bne :-
  lda #$FF
: sta SPRITES, x
  inx
  bne :-
  ldx #HERO
: lda first_x, x
  sta pos_x, x
  lda first_y, x
  sta pos_y, x
  lda first_speed_x, x
  sta speed_x, x
  lda first_speed_y, x
  sta speed_y, x
  dex
  bpl :-
  jsr start_forms
  lda #$A0 ; NMI, and 8x16 sprites.
  sta $2000
main:
  lda frame
: cmp frame
  beq :-
  jsr move
  jsr follow
  .repeat FORMS, form
    ldx #form * 2
    jsr $C000 + form * $100
    ldx #form * 2 + 1
    jsr $C000 + form * $100
  .endrepeat
  jsr draw
  jmp main

.macro bounce position, speed
  .local inside, turn
  lda position, x
  cmp #LEAST
  bcc turn
  cmp #MOST
  bcc inside
turn:
  lda #0
  sec
  sbc speed, x
  sta speed, x
inside:
  lda position, x
  clc
  adc speed, x
  sta position, x
.endmacro

move:
  ldx #HERO
: bounce pos_x, speed_x
  bounce pos_y, speed_y
  dex
  bpl :-
  rts

draw:
  ldx #HERO
  ldy #0
@object:
  lda pos_x, x
  sta temp
  lda pos_y, x
  sta temp + 1
  jsr own_position
  lda temp
  sta SPRITES + 3, y
  clc
  adc #8
  sta SPRITES + 7, y
  lda temp + 1
  sec
  sbc #1
  sta SPRITES, y
  sta SPRITES + 4, y
  tya
  clc
  adc #8
  tay
  dex
  bpl @object
  rts

nmi:
  pha
  lda #>SPRITES
  sta $4014
  inc frame
  pla
  rti

first_x:
  .repeat FOES, slot
    .byte LEAST + 2 + slot * 29 .mod 74
  .endrepeat
  .byte LEAST + 2 ; In step with foe 0, so that they meet exactly.
first_y:
  .repeat FOES + 1, slot
    .byte LEAST + 2 + (slot * 47 + 30) .mod 74
  .endrepeat
first_speed_x:
  .repeat FOES, slot
    .byte <(1 - (slot & 2)) * (1 + (slot & 1)) & $FF
  .endrepeat
  .byte 1
first_speed_y:
  .repeat FOES, slot
    .byte <(1 - (slot & 4) / 2) * (2 - (slot & 1)) & $FF
  .endrepeat
  .byte 3

.segment "VECTORS"
  .word nmi, reset, nmi
