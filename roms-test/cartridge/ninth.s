; Objects: radii, with the nametable as a ninth bit of x. Terrain: cells of 8x8 in cartridge RAM, laid out as the nametables.
; The health is two decimal digits in one byte.

.include "engine.s"

.segment "WORK"
tiles: .res $800

.bss
energy: .res 1

.code
start_form:
  ldx #0
: .repeat 8, page
    lda level_by_tile + page * 256, x
    sta tiles + page * 256, x
  .endrepeat
  inx
  bne :-
revive:
  lda #$30
  sta energy
  rts

level_by_tile:
  .repeat $800, index
    cell_at (index .mod 32 / 2 + index / $400 * 16), (index .mod $400 / 64)
    .byte class
  .endrepeat

touches_foe:
  sec
  lda hero_x
  sbc foe_x, x
  sta temp
  lda hero_x + 1
  sbc foe_page, x
  lsr
  lda temp
  bcc :+
  eor #$FF
: cmp #4 + 8
  bcs @miss
  sec
  lda hero_y
  sbc foe_y, x
  absolute
  cmp #8 + 6
  bcs @miss
  sec
  rts
@miss:
  clc
  rts

class_at:
  lda point_x + 1
  and #1
  sta pointer + 1
  lda point_y
  and #$F8
  asl
  rol pointer + 1
  asl
  rol pointer + 1
  sta pointer
  lda pointer + 1
  ora #>tiles
  sta pointer + 1
  lda point_x
  lsr
  lsr
  lsr
  tay
  lda (pointer), y
  rts

; It costs 8.
wound:
  lda energy
  and #$0F
  cmp #8
  lda #8
  bcs :+
  lda #8 + 6
: sta temp
  sec
  lda energy
  sbc temp
  sta energy
  beq :+
  bcs :++
: jmp die
: lda #50
  sta safe
  rts
