; Tests of one axis. A beam hurts the hero at any height, and a watcher only turns to look at it.

OBJECTS = 3
BEAM = 1
WATCHER = 2
.include "steered.s"

.zeropage
is_watched: .res 1

.segment "FORMS"
; Sets the carry if the hero's 8 pixels meet the beam's 8.
test:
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

move:
  inc pos_x + BEAM
  dec pos_x + WATCHER
  rts

first_places:
  .byte 120, 20, 200 ; x
  .byte 150, 40, 80 ; y
