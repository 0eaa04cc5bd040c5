; Objects that stand on a grid of 16-pixel cells, and meet only in the same cell.

FORMS = 1
.include "world.s"

.bss
cell_x: .res FOES + 1
cell_y: .res FOES + 1

form
  lda cell_x + HERO
  cmp cell_x, x
  bne :+
  lda cell_y + HERO
  cmp cell_y, x
  bne :+
  count_hit 0
: rts

.code
; Each object takes its cell from a table, by the time and its slot.
follow:
  ldx #HERO
: lda frame
  lsr
  lsr
  lsr
  clc
  adc turn, x
  and #31
  tay
  lda columns, y
  sta cell_x, x
  lda rows, y
  sta cell_y, x
  dex
  bpl :-
start_forms:
  rts

own_position:
  lda cell_x, x
  .repeat 4
    asl
  .endrepeat
  sta temp
  lda cell_y, x
  .repeat 4
    asl
  .endrepeat
  sta temp + 1
  rts

turn:
  .byte 5, 11, 0
columns:
  .byte 4, 5, 6, 7, 8, 4, 9, 10, 6, 3, 5, 7, 9, 6, 8, 4, 10, 3, 5, 7, 6, 9, 8, 4, 5, 10, 7, 3, 6, 8, 9, 5
rows:
  .byte 5, 6, 8, 7, 4, 5, 9, 3, 8, 6, 4, 9, 7, 8, 5, 6, 3, 7, 9, 4, 8, 5, 6, 7, 3, 9, 4, 8, 6, 5, 7, 9
