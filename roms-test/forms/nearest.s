; A search for the nearest foe, and then one verdict: it hurts within 9 pixels, across and down together.
; A turret uses the same search only to take aim.

OBJECTS = 6
TURRET = 5
REACH = 9
.include "steered.s"

.zeropage
from_x: .res 1
from_y: .res 1
across: .res 1
least: .res 1
nearest: .res 1
target: .res 1

.macro distance from, position
  .local ahead
  lda from
  sec
  sbc position, x
  bcs ahead
  eor #$FF
  adc #1
ahead:
.endmacro

.macro search_from object
  lda pos_x + object
  sta from_x
  lda pos_y + object
  sta from_y
  jsr find_nearest
.endmacro

.segment "FORMS"
find_nearest:
  lda #$FF
  sta least
  ldx #1
each_foe:
  distance from_x, pos_x
  sta across
  distance from_y, pos_y
  clc
  adc across
  bcs @next
  cmp least
  bcs @next
  sta least
  stx nearest
@next:
  inx
  cpx #TURRET
  bne each_foe
  rts

test:
  search_from HERO
  lda least
  cmp #REACH + 1
  bcs :+
  sec
  rts
: clc
  rts

look:
  search_from TURRET
  lda nearest
  sta target
  rts

move:
  inc pos_x + 1
  dec pos_x + 2
  inc pos_y + 3
  dec pos_y + 4
  rts

first_places:
  .byte 120, 20, 200, 90, 113, 140 ; x
  .byte 120, 124, 80, 165, 13, 82 ; y
