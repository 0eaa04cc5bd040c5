; A test of the terrain: the rooms of rooms.s, with walls that kill at a touch. Nothing else stops the hero.

HAS_WALLS = 1
FRAMES_OF_DEATH = 90
FLOOR_TILE = 4

.include "rooms.s"

.code
meet_walls:
  lda hero_x
  clc
  adc #SIZE / 2
  lsr
  lsr
  lsr
  lsr
  sta column
  lda hero_y
  clc
  adc #SIZE / 2
  and #$F0
  ora column
  tax
  lda walls, x
  beq @alive
  ldx #FRAMES_OF_DEATH
: jsr wait
  dex
  bne :-
  jmp put_back
@alive:
  rts

; It leaves Y at zero.
draw_walls:
  lda #$20
  sta $2006
  ldy #0
  sty $2006
@row:
  tya
  and #$FE
  asl
  asl
  asl
  tax
: lda walls, x
  ora #FLOOR_TILE
  sta $2007
  sta $2007
  inx
  txa
  and #15
  bne :-
  iny
  cpy #30
  bne @row
  ldy #0
  rts

walls:
  .repeat 16, row
    .repeat 16, cell
      .byte row < 2 || row > 12 || row = 9 && cell < 7 || cell = 9 && row < 6 || cell = 12 && row > 8
    .endrepeat
  .endrepeat

.bss
column: .res 1
