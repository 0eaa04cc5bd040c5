; Tests that leave a side open. They have a ROM of their own, as they count only in a game with no others.

FORMS = 2
.include "world.s"

; 0. The hero is in the foe's column, and anywhere above its feet. The last miss has code of its own.
form
  lda hero_x
  sec
  sbc pos_x, x
  clc
  adc #11
  cmp #23
  bcs :+
  lda pos_y, x
  clc
  adc #14
  cmp hero_y
  bcs above
  lda #0
: rts
above:
  count_hit 0
  rts

; 1. The foe is a bat at the left wall: the hero's x is compared with a number.
BAT_X = 76
form
  lda hero_x
  cmp #BAT_X + 16
  bcs :+
  lda hero_y
  clc
  adc #15
  cmp pos_y, x
  bcc :+
  lda pos_y, x
  clc
  adc #15
  cmp hero_y
  bcc :+
  count_hit 1
: rts

.code
own_position:
  txa
  lsr
  cmp #1
  bne start_forms
  lda #BAT_X
  sta temp
start_forms:
follow:
  rts
