; Objects: the distance of the centres against the sum of two radii. Terrain: read from ROM, through blocks of 32x32.
; A hit costs 4 of 28, knocks the hero back and makes it blink.

.include "engine.s"

.bss
health: .res 1

.code
start_form:
revive:
  lda #28
  sta health
  rts

hero_radii: .byte 6, 7
foe_radii:  .byte 7, 5

.macro within ours, theirs, axis
  clc
  lda hero_radii + axis
  adc foe_radii + axis
  sta temp
  sec
  lda ours
  sbc theirs
  absolute
  cmp temp
  bcs @miss
.endmacro

touches_foe:
  within screen_x, temp + 3, 0
  within hero_y, {foe_y, x}, 1
  sec
  rts
@miss:
  clc
  rts

; A block's number spells its four classes in base 3.
blocks:
  .repeat 128, index
    number .set 0
    .repeat 4, part
      cell_at (index / 8 * 2 + part / 2), (index .mod 8 * 2 + part .mod 2)
      number .set number * 3 + class
    .endrepeat
    .byte number
  .endrepeat
quarters:
  .repeat 64, number
    .byte number / 27, number / 9 .mod 3, number / 3 .mod 3, number .mod 3
  .endrepeat

class_at:
  lda point_x + 1
  lsr
  lda point_x
  ror
  lsr
  and #$78
  sta temp
  lda point_y
  sixteenth
  lsr
  ora temp
  tay
  lda blocks, y
  sta temp
  lda point_x
  and #16
  cmp #16
  rol temp
  lda point_y
  and #16
  cmp #16
  rol temp
  ldy temp
  lda quarters, y
  rts

wound:
  sec
  lda health
  sbc #4
  sta health
  beq :+
  bcs :++
: jmp die
: lda #24
  sta stun
  lda #80
  sta safe
  rts
