; Two ranges on one axis. A gate 16 pixels wide hurts the hero above its opening and below it, with one verdict.
; Its sprite is at the top of the opening, which moves each time that it comes round.

OBJECTS = 2
GATE = 1
OPENING = 40
.include "steered.s"

.segment "FORMS"
test:
  lda pos_x + HERO
  sec
  sbc pos_x + GATE
  clc
  adc #7
  cmp #23
  bcs @safe
  lda pos_y + HERO
  sec
  sbc pos_y + GATE
  cmp #OPENING - 7
  bcc @safe
  sec
  rts
@safe:
  clc
look:
  rts

move:
  dec pos_x + GATE
  bne :+
  lda pos_y + GATE
  clc
  adc #23
  and #$3F
  ora #$40
  sta pos_y + GATE
: rts

first_places:
  .byte 120, 200 ; x
  .byte 110, 100 ; y
