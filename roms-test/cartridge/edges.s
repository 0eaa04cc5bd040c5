; Objects: a table of edges, and one loop for both axes. Terrain: two pages of 16x16 cells in RAM.
; A first hit takes the hero's power and stops the game for a moment; a second kills.

.include "engine.s"

.bss
power: .res 1
edges: .res 8 ; Left, top, right and bottom, of the hero and then of the foe.
cells: .res 512

.code
start_form:
  ldx #0
: lda classes, x
  sta cells, x
  lda classes + 256, x
  sta cells + 256, x
  inx
  bne :-
  inc power
revive:
  rts

.macro set_edges first, start, near, far
  lda start
  clc
  adc #near
  sta edges + first
  adc #far - near
  sta edges + first + 2
.endmacro

touches_foe:
  set_edges 0, screen_x, 3, 12
  set_edges 1, hero_y, 4, 15
  set_edges 4, temp + 3, 2, 13
  set_edges 5, {foe_y, x}, 6, 13
  ldy #1
: lda edges + 2, y
  cmp edges + 4, y
  bcc :+
  lda edges + 6, y
  cmp edges, y
  bcc :+
  dey
  bpl :-
: rts

class_at:
  lda #<cells
  sta pointer
  lda point_x + 1
  and #1
  clc
  adc #>cells
  sta pointer + 1
  lda point_x
  sixteenth
  sta temp
  lda point_y
  and #$F0
  ora temp
  tay
  lda (pointer), y
  rts

wound:
  lda power
  bne :+
  jmp die
: lda #0
  sta power
  lda #50
  sta pause
  sta safe
  rts
