; Objects: the hero is a point, and the foe's box comes through a pointer, by the hero's stance.
; Terrain: two bits a cell, found by the place on screen and the scroll. Any hit kills.

.include "engine.s"

.bss
packed: .res 128

.code
start_form:
  ldx #127
: lda packed_level, x
  sta packed, x
  dex
  bpl :-
revive:
  rts

packed_level:
  .repeat 128, index
    bits .set 0
    .repeat 4, part
      cell_at (index .mod 8 * 4 + part), (index / 8)
      bits .set bits | (class << (part * 2))
    .endrepeat
    .byte bits
  .endrepeat

; Where the box begins from the foe, and its size, in x and then in y.
standing_box: .byte <-11, 22, <-13, 24
jumping_box:  .byte <-9, 18, <-9, 18
boxes_low:    .lobytes standing_box, jumping_box
boxes_high:   .hibytes standing_box, jumping_box

.macro within point, start
  sec
  lda point
  sbc start
  sec
  sbc (pointer), y
  iny
  cmp (pointer), y
  iny
  bcs @miss
.endmacro

touches_foe:
  ldy state
  lda boxes_low, y
  sta pointer
  lda boxes_high, y
  sta pointer + 1
  ldy #0
  within screen_x, temp + 3
  within hero_y, {foe_y, x}
  sec
  rts
@miss:
  clc
  rts

class_at:
  sec
  lda point_x
  sbc camera
  clc
  adc camera
  ror
  lsr
  lsr
  lsr
  sta temp ; The column.
  lsr
  lsr
  sta temp + 1
  lda point_y
  and #$F0
  lsr
  ora temp + 1
  tay
  lda temp
  and #3
  tax
  lda packed, y
: dex
  bmi :+
  lsr
  lsr
  bpl :-
: and #3
  rts

wound:
  jmp die
