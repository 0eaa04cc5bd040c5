; A test against a tile map: two feet share one lookup, and their x is the one that was drawn in the last frame.

FORMS = 1
.include "world.s"

.bss
drawn_x: .res FOES + 1

.macro to_tile
  lsr
  lsr
  lsr
  lsr
.endmacro

form
  lda drawn_x, x
  clc
  adc #2
  to_tile
  sta temp
  lda drawn_x, x
  clc
  adc #13
  to_tile
  sta temp + 1
  lda pos_y, x
  clc
  adc #15
  and #$F0
  sta temp + 2
  lda temp
  jsr feel
  lda temp + 1
feel:
  ora temp + 2
  tay
  lda map, y
  beq :+
  count_hit 0
  inc bumps
  inc bumps
  inc bumps
: rts

.bss
bumps: .res 1

.code
map: ; A tile is solid if its column and row add up to a multiple of 3.
  .repeat 256, cell
    .byte (cell / 16 + cell .mod 16) .mod 3 = 0
  .endrepeat

own_position:
  lda temp
  sta drawn_x, x
start_forms:
follow:
  rts
