; Ways in which games write a test.

FORMS = 12
.include "world.s"

; A = |A - other|.
.macro distance other
  .local positive
  sec
  sbc other
  bcs positive
  eor #$FF
  adc #1
positive:
.endmacro

; 0. Both are on the same pixel.
form
  lda pos_x, x
  cmp hero_x
  bne :+
  lda pos_y, x
  cmp hero_y
  bne :+
  count_hit 0
: rts

; 1. A circle: the squares of the distances add up to less than 145.
form
  lda pos_x, x
  distance hero_x
  cmp #16
  bcs circle_miss
  tay
  lda squares, y
  sta temp
  lda pos_y, x
  distance hero_y
  cmp #16
  bcs circle_miss
  tay
  lda squares, y
  adc temp
  bcs circle_miss
  cmp #145
  bcs circle_miss
  count_hit 1
circle_miss:
  rts
squares:
  .repeat 16, number
    .byte number * number
  .endrepeat

; 2 and 3. Diamonds: a shared subroutine adds the distances, and each caller has a limit of its own.
.macro diamond number, limit
  form
    jsr steps_to_hero
    cmp #limit
    bcs :+
    count_hit number
  : rts
.endmacro
diamond 2, 11
diamond 3, 18

.code
steps_to_hero:
  lda pos_x, x
  distance hero_x
  sta temp
  lda pos_y, x
  distance hero_y
  clc
  adc temp
  rts

; 4. Each edge is a byte of its own, which is moved along with the sprite and never worked out from it.
.bss
left: .res FOES + 1
right: .res FOES + 1
top: .res FOES + 1
bottom: .res FOES + 1
form
  lda left, x
  cmp right + HERO
  bcs :+
  lda left + HERO
  cmp right, x
  bcs :+
  lda top, x
  cmp bottom + HERO
  bcs :+
  lda top + HERO
  cmp bottom, x
  bcs :+
  count_hit 4
: rts

; 5. One loop serves both axes, over boxes of left, top, right and bottom. It branches on which begins first.
.bss
boxes: .res 12
form
  txa
  and #1
  asl
  asl
  tay
  ldx #8
  jsr boxes_meet
  bcc :+
  count_hit 5
: rts
boxes_meet:
  lda #1
  sta temp
@axis:
  lda boxes, y
  cmp boxes, x
  bcs @second_begins_first
  lda boxes + 2, y
  cmp boxes, x
  bcs @next
  rts
@second_begins_first:
  cmp boxes + 2, x
  beq @next
  bcc @next
  clc
  rts
@next:
  inx
  iny
  dec temp
  bpl @axis
  sec
  rts

; 6. Positions are words with four bits of fraction, from which the sprites come too. The hero is a second one.
.bss
fine_x: .res 6
fine_y: .res 6
.macro within fine, reach
  lda fine - 24, y
  sec
  sbc fine + 4
  sta temp
  lda fine - 23, y
  sbc fine + 5
  sta temp + 1
  lda temp
  clc
  adc #<(reach * 16)
  sta temp
  lda temp + 1
  adc #>(reach * 16)
  sta temp + 1
  lda temp
  cmp #<(reach * 32)
  lda temp + 1
  sbc #>(reach * 32)
.endmacro
form
  txa
  asl
  tay
  within fine_x, 12
  bcs :+
  within fine_y, 14
  bcs :+
  count_hit 6
: rts

; 7. One subroutine gives the distance on either axis, which is compared with a size by the foe's type.
form
  txa
  and #1
  tay
  lda hero_x
  sta temp
  lda pos_x, x
  jsr distance_to_temp
  cmp reach_x, y
  bcs :+
  lda hero_y
  sta temp
  lda pos_y, x
  jsr distance_to_temp
  cmp reach_y, y
  bcs :+
  count_hit 7
: rts
distance_to_temp:
  distance temp
  rts
reach_x: .byte 10, 14
reach_y: .byte 15, 9

; 8. The foe's box has an offset from a table, negative for one type and positive for the other.
.macro offset_axis position, hero, offsets, sizes
  lda position, x
  clc
  adc offsets, y
  sta temp
  lda hero
  clc
  adc #15
  cmp temp
  bcc offset_miss
  lda temp
  clc
  adc sizes, y
  cmp hero
  bcc offset_miss
.endmacro
form
  txa
  and #1
  tay
  offset_axis pos_x, hero_x, offset_x, width
  offset_axis pos_y, hero_y, offset_y, height
  count_hit 8
offset_miss:
  rts
offset_x: .byte <-3, 4
offset_y: .byte 2, <-2
width: .byte 21, 7
height: .byte 11, 19

; 9. No branch until the end: each axis leaves a bit.
.macro axis_bit position, hero
  lda position, x
  sec
  sbc hero
  clc
  adc #11
  cmp #23
  rol temp
.endmacro
form
  lda #0
  sta temp
  axis_bit pos_x, hero_x
  axis_bit pos_y, hero_y
  lda temp
  bne :+
  count_hit 9
: rts

; 10. The hero's middle is a point in the foe's box.
form
  lda hero_x
  sta temp
  lda hero_y
  sta temp + 1
  jsr holds_point
  bcc :+
  count_hit 10
: rts
holds_point:
  lda temp
  clc
  adc #8
  sec
  sbc pos_x, x
  bcc @outside
  cmp #16
  bcs @outside
  lda temp + 1
  clc
  adc #8
  sec
  sbc pos_y, x
  bcc @outside
  cmp #16
  bcs @outside
  sec
  rts
@outside:
  clc
  rts

; 11. The distance is a signed byte, judged by its sign on each side, and y comes first.
.macro signed_axis position, hero, before, after
  .local negative, near
  lda position, x
  sec
  sbc hero
  bmi negative
  cmp #after
  bcc near
  rts
negative:
  cmp #<-before
  bcs near
  rts
near:
.endmacro
form
  signed_axis pos_y, hero_y, 10, 14
  signed_axis pos_x, hero_x, 12, 13
  count_hit 11
  rts

.code
start_forms:
  ldx #HERO
: lda pos_x, x
  clc
  adc #2
  sta left, x
  adc #12
  sta right, x
  lda pos_y, x
  adc #1
  sta top, x
  adc #14
  sta bottom, x
  dex
  bpl :-
  .repeat 3, index
    .repeat 2, axis
      lda #<((100 + index * 12 + axis * 7) * 16)
      sta fine_x + axis * 6 + index * 2
      lda #>((100 + index * 12 + axis * 7) * 16)
      sta fine_x + axis * 6 + index * 2 + 1
    .endrepeat
  .endrepeat
  rts

.macro move_edge edge, speed, slot
  lda edge + slot
  clc
  adc speed + slot
  sta edge + slot
.endmacro

.macro make_box slot, at
  lda pos_x + slot
  clc
  adc #1
  sta boxes + at
  adc #13
  sta boxes + at + 2
  lda pos_y + slot
  adc #3
  sta boxes + at + 1
  adc #10
  sta boxes + at + 3
.endmacro

; Three quarters of the slot's speed.
.macro move_fine fine, speed, slot
  ldy #0
  lda speed + slot
  asl
  asl
  sta temp
  asl
  clc
  adc temp
  bpl :+
  dey
: clc
  adc fine
  sta fine
  tya
  adc fine + 1
  sta fine + 1
.endmacro

; Keeps the forms' own copies of positions up to date.
follow:
  .repeat 3, index
    .scope
      slot = 8 + index + (index / 2) * (HERO - 10)
      move_edge left, speed_x, slot
      move_edge right, speed_x, slot
      move_edge top, speed_y, slot
      move_edge bottom, speed_y, slot
    .endscope
  .endrepeat
  make_box 10, 0
  make_box 11, 4
  make_box HERO, 8
  move_fine fine_x, speed_x, 12
  move_fine fine_y, speed_y, 12
  move_fine fine_x + 2, speed_x, 13
  move_fine fine_y + 2, speed_y, 13
  move_fine fine_x + 4, speed_x, 0
  move_fine fine_y + 4, speed_y, HERO
  rts

.macro to_pixels fine, result
  lda fine + 1
  sta temp + 2
  lda fine
  .repeat 4
    lsr temp + 2
    ror
  .endrepeat
  sta result
.endmacro

; For a slot with a fixed-point position, replaces the x and y in `temp`. Draws the second hero too.
own_position:
  cpx #12
  beq @first
  cpx #13
  beq @second
  cpx #HERO
  beq @hero
  rts
@first:
  to_pixels fine_x, temp
  to_pixels fine_y, temp + 1
  rts
@second:
  to_pixels fine_x + 2, temp
  to_pixels fine_y + 2, temp + 1
  rts
@hero:
  to_pixels fine_x + 4, SPRITES + $FB
  clc
  adc #8
  sta SPRITES + $FF
  to_pixels fine_y + 4, SPRITES + $F8
  sta SPRITES + $FC
  rts
