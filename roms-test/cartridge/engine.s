; A small platform game as they were written in the 1980s: all logic runs in the NMI, a status bar is split off by sprite 0,
; the screen scrolls, positions have sub-pixels, standing is a state, and sprites change places in OAM in every frame.
; Holding right meets a foe, spikes and a pit, in that order. The foe and the spikes hurt once.
;
; The file that includes this gives the form:
;   start_form   once, at power-on
;   revive       at the start of each life
;   touches_foe  carry set if the hero touches foe X
;   class_at     the class of the cell at `point_x` and `point_y`, in A
;   wound        what a harm does; it may jump to `die`

.include "level.s"

SPRITES = $0200
FOES = 3
STANDING = 0
IN_AIR = 1
DYING = 2
BY_OBJECT = 1
BY_TERRAIN = 2
BY_FALL = 3

.segment "HEADER"
  .byte "NES", $1A, 1, 1, 1, 0, 1

; What the tests read. The places are the middles of the figures on screen.
.segment "TRUTH"
true_harms: .res 1
true_cause: .res 1
true_hero:  .res 2
true_by:    .res 2

.zeropage
temp:       .res 4
pointer:    .res 2
point_x:    .res 2
point_y:    .res 1
clock:      .res 1
pad:        .res 1
camera:     .res 1
next_slot:  .res 1
state:      .res 1
facing:     .res 1

.bss
hero_sub_x: .res 1
hero_x:     .res 2 ; Its top left corner in the level.
hero_sub_y: .res 1
hero_y:     .res 1
speed_y:    .res 2
screen_x:   .res 1
foe_x:      .res FOES
foe_page:   .res FOES
foe_y:      .res FOES
foe_lives:  .res FOES
lives:      .res 1
pause:      .res 1 ; Nothing moves while it runs.
stun:       .res 1 ; The hero is pushed back.
safe:       .res 1 ; The hero cannot be hurt, and blinks or flashes.
is_blunt:   .res 1 ; The spikes have hurt already.

.code
reset:
  sei
  ldx #$FF
  txs
  inx
  stx $2000
  stx $2001
  txa
: sta $00, x
  .repeat 5, page
    sta $0300 + page * $100, x
  .endrepeat
  inx
  bne :-
  .repeat 3
:   bit $2002
    bpl :-
  .endrepeat
  jsr draw_level
  jsr start_form
  ldx #FOES - 1
: lda first_foe_x, x
  sta foe_x, x
  lda first_foe_page, x
  sta foe_page, x
  lda first_foe_y, x
  sta foe_y, x
  inc foe_lives, x
  dex
  bpl :-
  lda #4
  sta lives
  jsr begin_life
  jsr draw
  lda #$80
  sta $2000
: jmp :-

first_foe_x:    .byte 150, 90, 70
first_foe_page: .byte 0, 0, 1
first_foe_y:    .byte 176, 96, 120

draw_level:
  lda #$3F
  sta $2006
  ldx #0
  stx $2006
: lda colours, x
  sta $2007
  inx
  cpx #32
  bne :-
  lda #$20
  sta $2006
  lda #0
  sta $2006
  .repeat 2, page
    ldy #0 ; The row of tiles.
:   tya
    lsr
    asl
    asl
    asl
    asl
    tax
:   lda looks + page * 256, x
    sta $2007
    sta $2007
    inx
    txa
    and #15
    bne :-
    iny
    cpy #30
    bne :--
    ldx #64
:   sta $2007
    dex
    bne :-
  .endrepeat
  rts

colours:
  .repeat 4
    .byte $11, $17, $30, $26
  .endrepeat
  .byte $11, $2A, 0, 0, $11, $16, 0, 0, $11, $30, 0, 0, $11, $28, 0, 0

begin_life:
  lda #0
  sta hero_x + 1
  sta camera
  sta state
  sta stun
  sta safe
  lda #32
  sta hero_x
  lda #176
  sta hero_y
  jmp revive

nmi:
  lda #0
  sta $2000
  bit $2002
  sta $2005
  sta $2005
  lda #>SPRITES
  sta $4014
  lda #$1E
  sta $2001
  lda #1
  sta $4016
  sta pad
  lsr
  sta $4016
: lda $4016
  lsr
  rol pad
  bcc :-
: bit $2002
  bvs :-
: bit $2002
  bvc :-
  lda camera
  sta $2005
  bit $2002
  inc clock
  jsr play
  jsr draw
  lda #$80
  sta $2000
  rti

play:
  lda pause
  beq @running
  dec pause
  bne @done
  lda state
  cmp #DYING
  bne @done
  dec lives
  beq :+
  jmp begin_life
: jmp reset
@running:
  lda safe
  beq :+
  dec safe
: jsr walk
  jsr rise_and_fall
  jsr follow
  jsr move_foes
  jmp meet_dangers
@done:
  rts

; A pixel and a quarter in each frame.
walk:
  lda stun
  beq :+
  dec stun
  bpl @left
: lda pad
  lsr
  bcs @right
  lsr
  bcc @done
  lda #4
  sta facing
@left:
  lda hero_x + 1
  bne :+
  lda hero_x
  cmp #10
  bcc @done
: lda #$C0
  ldx #$FE
  ldy #$FF
  bne @add
@right:
  lda #0
  sta facing
  lda hero_x + 1
  beq :+
  lda hero_x
  cmp #232
  bcs @done
: lda #$40
  ldx #1
  ldy #0
@add:
  clc
  adc hero_sub_x
  sta hero_sub_x
  txa
  adc hero_x
  sta hero_x
  tya
  adc hero_x + 1
  sta hero_x + 1
@done:
  rts

; The class of the cell that is A pixels below the middle of the hero's top.
feel:
  clc
  adc hero_y
  sta point_y
  bcs @outside
  cmp #240
  bcs @outside
  lda hero_x
  adc #8
  sta point_x
  lda hero_x + 1
  adc #0
  sta point_x + 1
  jmp class_at
@outside:
  lda #OPEN
  rts

rise_and_fall:
  lda state
  bne @in_air
  ldx #<-5
  bit pad
  bmi @leave_ground
  lda #16
  jsr feel
  ldx #0
  cmp #SOLID
  beq @done
@leave_ground:
  stx speed_y + 1
  inc state
  rts
@in_air:
  lda speed_y + 1
  cmp #4
  beq :+
  clc
  lda speed_y
  adc #$30
  sta speed_y
  bcc :+
  inc speed_y + 1
: clc
  lda hero_sub_y
  adc speed_y
  sta hero_sub_y
  lda hero_y
  adc speed_y + 1
  sta hero_y
  bit speed_y + 1
  bmi @done
  lda #16
  jsr feel
  cmp #SOLID
  bne @done
  lda hero_y
  and #$F0
  sta hero_y
  dec state
@done:
  rts

; The camera keeps the hero at 112, as far as the level allows.
follow:
  sec
  lda hero_x
  sbc #112
  tax
  lda hero_x + 1
  sbc #0
  beq :+
  ldx #$FF
  bcs :+
  inx
: stx camera
  sec
  lda hero_x
  sbc camera
  sta screen_x
  rts

move_foes:
  ldx #FOES - 1
@foe:
  lda clock
  lsr
  bcs @next
  and #16
  beq :+
  dec foe_x, x
  dec foe_x, x
: inc foe_x, x
@next:
  dex
  bpl @foe
  rts

; The x of foe X on screen. Carry is clear if it is not there.
foe_on_screen:
  sec
  lda foe_x, x
  sbc camera
  tay
  lda foe_page, x
  sbc #0
  clc
  bne :+
  lda foe_lives, x
  cmp #1
: tya
  rts

meet_dangers:
  lda hero_y
  cmp #232
  bcc :+
  lda #BY_FALL
  jsr tell_truth
  jmp die
: lda safe
  bne @done
  ldx #FOES - 1
@foe:
  jsr foe_on_screen
  bcc @next
  sta temp + 3
  jsr touches_foe
  bcc @next
  dec foe_lives, x
  lda temp + 3
  adc #7
  sta true_by
  lda foe_y, x
  adc #8
  sta true_by + 1
  lda #BY_OBJECT
  bne @hurt
@next:
  dex
  bpl @foe
  lda #12
  jsr feel
  cmp #SPIKES
  bne @done
  lda is_blunt
  bne @done
  inc is_blunt
  lda point_x
  and #$F0
  ora #8
  sbc camera
  sta true_by
  lda #184
  sta true_by + 1
  lda #BY_TERRAIN
@hurt:
  jsr tell_truth
  jmp wound
@done:
  rts

tell_truth:
  sta true_cause
  inc true_harms
  clc
  lda screen_x
  adc #8
  sta true_hero
  lda hero_y
  adc #8
  sta true_hero + 1
  rts

die:
  lda #DYING
  sta state
  lda #120
  sta pause
  rts

draw:
  ldx #0
  lda #$F8
: sta SPRITES, x
  inx
  bne :-
: lda status_bar, x
  sta SPRITES, x
  inx
  cpx #8
  bne :-
  lda clock
  and #3
  asl
  asl
  asl
  asl
  sta next_slot

  lda safe
  and #2
  .ifndef FLASHES
    bne @foes
  .endif
  sta temp + 2
  lda hero_y
  sta temp + 1
  lda facing
  clc
  adc #4
  ldy screen_x
  jsr draw_figure
@foes:
  lda #1
  sta temp + 2
  ldx #FOES - 1
@foe:
  jsr foe_on_screen
  bcc :+
  lda foe_y, x
  sta temp + 1
  lda #12
  jsr draw_figure
: dex
  bpl @foe
  rts

status_bar:
  .byte 26, 15, $20, 240 ; Sprite 0.
  .byte 7, 15, 3, 24

; Four tiles from A on, at Y and temp + 1, in the palette temp + 2.
draw_figure:
  sta temp + 3
  sty temp
  lda next_slot
  clc
  adc #16
  and #$30
  sta next_slot
  tay
  .repeat 4, part
    lda temp + 1
    clc
    adc #<(part / 2 * 8 - 1)
    sta SPRITES + 8 + part * 4, y
    lda temp + 3
    ora #part
    sta SPRITES + 9 + part * 4, y
    lda temp + 2
    sta SPRITES + 10 + part * 4, y
    lda temp
    clc
    adc #part .mod 2 * 8
    sta SPRITES + 11 + part * 4, y
  .endrepeat
  rts

; A = |A|, after a subtraction.
.macro absolute
  bcs :+
  eor #$FF
  adc #1
:
.endmacro

.macro sixteenth
  lsr
  lsr
  lsr
  lsr
.endmacro

.segment "VECTORS"
  .word nmi, reset, nmi
.code
