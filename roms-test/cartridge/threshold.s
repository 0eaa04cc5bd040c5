; Objects: the distance of the centres against one threshold. Terrain: columns in cartridge RAM, through pointers.
; The health is in cartridge RAM too. A hit costs one heart, and the hero flashes.

FLASHES = 1
.include "engine.s"

.segment "WORK"
hearts:  .res 1
columns: .res 32 * 15

.code
start_form:
  ldx #0
: lda level_by_column, x
  sta columns, x
  lda level_by_column + 240, x
  sta columns + 240, x
  inx
  cpx #240
  bne :-
revive:
  lda #3
  sta hearts
  rts

level_by_column:
  .repeat 32 * 15, index
    cell_at (index / 15), (index .mod 15)
    .byte class
  .endrepeat
column_pointers:
  .repeat 32, column
    .word columns + column * 15
  .endrepeat

touches_foe:
  lda #9
  sta temp
  sec
  lda screen_x
  sbc temp + 3
  absolute
  cmp temp
  bcs @miss
  sec
  lda hero_y
  sbc foe_y, x
  absolute
  cmp temp
  bcs @miss
  sec
  rts
@miss:
  clc
  rts

class_at:
  lda point_x + 1
  lsr
  lda point_x
  ror
  lsr
  lsr
  and #$3E
  tay
  lda column_pointers, y
  sta pointer
  lda column_pointers + 1, y
  sta pointer + 1
  lda point_y
  sixteenth
  tay
  lda (pointer), y
  rts

wound:
  dec hearts
  bne :+
  jmp die
: lda #8
  sta stun
  lda #48
  sta safe
  rts
