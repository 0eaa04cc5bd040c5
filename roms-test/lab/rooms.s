; The rooms, each with its true values.

.macro type name, figure, kind, left, top, width, height
    name = * - types
    .byte figure - figures, Kind::kind, <(left), <(top), width, height
.endmacro

; A type, a position and a speed.
.macro enemy type, left, top, dx, dy
    .byte type, left, top, <(dx), <(dy)
.endmacro

.macro texts title, hint, speed
    .byte title, 0, hint, 0, speed
.endmacro

NO_MORE = $FF

.rodata
types:
    type DRONE,     figure_drone, enemy,  0,   0,   16, 16
    type MITE,      figure_mite,  enemy,  0,   0,   8,  8
    type SUN,       figure_sun,   hazard, 14,  14,  4,  4     ; The sprite is 32x32.
    type PANE,      figure_pane,  enemy,  0,   0,   4,  32
    type STONE,     figure_stone, stone,  0,   0,   9,  9
    type BAD_STONE, figure_stone, stone,  -24, -12, 57, 33
    type LASER,     figure_laser, laser,  0,   0,   1,  32
    ; A drone's six boxes, by the player's stance: still, left, right, up, down, firing.
    type STANCES,   figure_drone, enemy,  -4,  -8,  24, 32
    type STANCE_1,  figure_drone, enemy,  -8,  -6,  30, 28
    type STANCE_2,  figure_drone, enemy,  -6,  -6,  28, 28
    type STANCE_3,  figure_drone, enemy,  -4,  -4,  24, 30
    type STANCE_4,  figure_drone, enemy,  -4,  -4,  24, 22
    type STANCE_5,  figure_drone, enemy,  -6,  -8,  26, 32

.define ROOMS fair, tiny_box, whip, sequence, interleaved, line, pools, tunnel, wrong_box, unavoidable, stances, crowd, bricks, pixels
ROOM_COUNT = 14
WALL_ROOM = 12
SPRITE_ZERO_ROOM = 13

.macro room name, title, hint, speed
    .rodata
    .ident(.sprintf("%s_data", .string(name))):
    texts title, hint, speed
.endmacro

.macro rules name
    .byte NO_MORE
    .code
    .ident(.sprintf("%s_rules", .string(name))):
.endmacro

; The control. Every box is its sprite's, and everything is tested on every frame.
    room fair, "1 FAIR PLAY", "ARROWS MOVE. B SHOOTS.", 3
    enemy DRONE, 200, 72, -1, 1
    enemy DRONE, 150, 170, 1, -1
    enemy DRONE, 216, 124, 0, 0
    rules fair
    jsr move_and_shoot
    jsr shots_strike_all
    jmp player_against_all

move_and_shoot:
    jsr move_player
    lda pressed
    jsr run_shots
    lda #Kind::shot
    rts

; A 32x32 hazard whose box is 4x4.
    room tiny_box, "2 SAFE SPOTS", "ONLY THE CORE BURNS.", 3
    enemy SUN, 112, 116, 0, 0
    enemy SUN, 176, 70, 0, 1
    rules tiny_box
    jsr move_player
    jmp player_against_all

; The whip lasts 20 frames. It is tested on the 17th only, as a 32x6 box.
    room whip, "3 THE WHIP", "B: LIVE ON FRAME 17 OF 20.", 3
    enemy DRONE, 104, 124, 0, 0
    enemy DRONE, 170, 80, 0, 1
    rules whip
    jsr move_player
    lda #20
    jsr run_attack
    beq @done
    set_box_a Kind::whip, #16, #5, #32, #6
    lda attack
    cmp #17
    bne :+
    jsr box_strikes_all
:   lda attack
    cmp #10
    lda #<(figure_shot - figures)
    bcc :+
    lda #<(figure_whip - figures)
:   jsr draw_at_box
@done:
    rts

; The slash is 4 boxes on frames 4 to 7. The grenade bursts on frame 13 as 8x8, and grows to 16x16 and 32x32, 4 frames each.
    room sequence, "4 SLASH AND GRENADE", "B SLASHES. A THROWS.", 3
    enemy DRONE, 100, 130, 0, 0
    enemy DRONE, 140, 124, 0, 0
    rules sequence
    jsr move_player
    jsr run_grenade
    lda #12
    jsr run_attack
    sec
    sbc #4
    cmp #4
    bcs @done
    tay
    set_box_a Kind::slash, {@left, y}, {@top, y}, {@width, y}, {@height, y}
    lda #<(figure_spark - figures)
    jsr draw_at_box
    jmp box_strikes_all
@done:
    rts
@left:   .byte 2, 14, 18, 14
@top:    .byte <-12, <-8, 2, 12
@width:  .byte 12, 14, 18, 14
@height: .byte 10, 12, 12, 10

run_grenade:
    lda grenade
    bne @flying
    bit pressed
    bpl @done
    lda player_x
    sta grenade_x
    lda player_y
    sta grenade_y
@flying:
    inc grenade
    lda grenade
    cmp #13
    bcs :+
    lda grenade_x
    adc #4
    sta grenade_x
:   lda grenade_x
    sta a_x
    lda grenade_y
    sta a_y
    lda #<(figure_spark - figures)
    jsr draw_at_box
    lda grenade
    sec
    sbc #13
    bcc @done
    lsr
    lsr
    tay
    cpy #3
    bcc @burst
    lda #0
    sta grenade
@done:
    rts
@burst:
    lda @size, y
    sta a_w
    sta a_h
    lda grenade_x
    sec
    sbc @reach, y
    sta a_x
    lda grenade_y
    sbc @reach, y
    sta a_y
    lda #Kind::grenade
    sta a_kind
    jmp box_strikes_all
@size:  .byte 8, 16, 32
@reach: .byte 0, 4, 12

; Attacks are tested on even game frames and damage on odd ones: 30 Hz each.
    room interleaved, "5 TAKING TURNS", "ATTACKS EVEN, DAMAGE ODD.", 3
    enemy DRONE, 190, 80, -1, 1
    enemy DRONE, 210, 124, 0, 0
    rules interleaved
    jsr move_and_shoot
    tay
    lda clock
    lsr
    tya
    bcs :+
    jmp shots_strike_all
:   jmp player_against_all

; The blade is a level line of 32 pixels, on frames 3 to 8.
    room line, "6 THE BLADE", "B: A LINE AGAINST A BOX.", 3
    enemy DRONE, 104, 110, 0, 1
    enemy DRONE, 180, 124, 0, 0
    rules line
    jsr move_player
    lda #12
    jsr run_attack
    sec
    sbc #3
    cmp #6
    bcs @done
    set_box_a Kind::blade, #16, #8, #32, #1
    lda #<(figure_blade - figures)
    jsr draw_at_box
    ldx enemy_count
@next:
    dex
    bmi @done
    jsr load_enemy
    jsr test_line
    bcc @next
    jsr strike
    jmp @next
@done:
    rts

; Two pools of four enemies. A pool is tested on every other frame, so each enemy at 15 Hz.
    room pools, "7 POOLS", "EACH IS TESTED AT 15 HZ.", 3
    .repeat 8, index
    enemy DRONE, 100 + index * 16, 64 + index * 15, (index & 1) * 2 - 1, 0
    .endrepeat
    rules pools
    jsr move_player
    jsr load_player
    lda clock
    lsr
    bcs @done
    and #1
    asl
    asl
    pha
    adc #4
    tax
    pla
    jmp box_hurts_by_range
@done:
    rts

; Magic flies 8 pixels a frame and is tested at 20 Hz. It steps 24 pixels, and a hit needs one of 11.
    room tunnel, "8 TUNNELLING", "B: FAST MAGIC, THIN GLASS.", 8
    enemy PANE, 180, 116, 0, 0
    rules tunnel
    jsr move_and_shoot
    dec attack
    bpl :+
    lda #2
    sta attack
    lda #Kind::magic
    jmp shots_strike_all
:   rts

; Seven stones of 9x9, but stone 4 has a box of 57x33.
    room wrong_box, "9 A WRONG BOX", "ONE STONE IS A LIAR.", 3
    enemy STONE, 90, 76, 0, 0
    enemy STONE, 130, 84, 0, 0
    enemy STONE, 180, 72, 0, 0
    enemy STONE, 212, 110, 0, 0
    enemy BAD_STONE, 150, 140, 0, 0
    enemy STONE, 84, 176, 0, 0
    enemy STONE, 208, 180, 0, 0
    rules wrong_box
    jsr move_player
    jmp player_against_all

; The dash's first step is 1 or 2 pixels, by bit 2 of the clock, and the rest are 2. The laser is 1 pixel wide and tested
; on every 4th frame. 4 phases times 2 steps: it hurts 1 time in 8, and the player cannot tell which.
    room unavoidable, "10 BAD LUCK", "B DASHES. HURT 1 TIME IN 8.", 3
    enemy LASER, 100, 116, 0, 0
    rules unavoidable
    lda hurt
    beq :+
    dec hurt
:   lda #40
    jsr run_attack
    bne @dashing
    lda #48
    sta player_x
    rts
@dashing:
    cmp #1
    bne @long
    lda clock
    and #4
    beq @short
@long:
    inc player_x
@short:
    inc player_x
    lda clock
    and #3
    bne :+
    jsr load_player_point
    jmp box_hurts_by_all
:   rts

; The player is a point, and each enemy has 6 boxes, chosen by the player's stance.
    room stances, "11 STANCES", "YOU ARE A POINT. TRY B TOO.", 3
    enemy DRONE, 120, 124, 0, 0
    enemy DRONE, 190, 90, 0, 1
    rules stances
    jsr move_player
    ldy #5
:   lda held
    and @buttons - 1, y
    bne :+
    dey
    bne :-
:   sty stance
    jsr load_player_point
    ldx enemy_count
@next:
    dex
    bmi @done
    ldy stance
    lda @boxes, y
    tay
    jsr load_enemy_as
    jsr test_damage
    bcc @next
    jsr wound
    jmp @next
@done:
    rts
@buttons: .byte LEFT, RIGHT, UP, DOWN, BUTTON_B
@boxes:   .byte STANCES, STANCE_1, STANCE_2, STANCE_3, STANCE_4, STANCE_5

; Up to 10 shots against 13 enemies: 130 tests a frame. That just fits; the sparks of a hit on top of it make a lag frame.
    room crowd, "12 THE CROWD", "HOLD B: 10 X 13 = 130 TESTS.", 2
    .repeat 13, index
    enemy MITE, 150 + (index * 23) .mod 70, 62 + index * 10, 0, (index & 1) * 2 - 1
    .endrepeat
    rules crowd
    jsr move_player
    lda clock
    and #3
    beq :+
    lda #$FF
:   eor #$FF
    and held
    jsr run_shots
    lda #Kind::shot
    sta a_kind
    ldy #MAX_SHOTS - 1
@next:
    jsr load_shot
    beq @skip
    jsr box_strikes_all
    lda pointer
    beq @spent
    lda #<(figure_spark - figures)
    jsr draw_at_box
    ldx #0
@sparks:
    .repeat 8
    nop
    .endrepeat
    dex
    bne @sparks
@spent:
    ldy a_id
@skip:
    dey
    bpl @next
    rts

; The nose of each shot is a point, tested against the 8x8 tile under it. The wall sways with the scroll.
    room bricks, "  13 THE WALL", "  B BREAKS BRICKS.", 3
    rules bricks
    lda clock
    lsr
    lsr
    and #31
    cmp #16
    bcc :+
    eor #31
:   sta scroll
    jsr move_and_shoot
    ldy #MAX_SHOTS - 1
@next:
    jsr load_shot
    beq @skip
    clc
    adc #7
    sta a_x
    inc a_y
    lda broken_tile + 1
    bne @skip
    jsr test_tile
    bcc @skip
    ldx b_id
    lda #0
    sta wall, x
    sta shot_x, y
    txa
    and #WALL_COLUMNS - 1
    sta broken_tile
    txa
    and #$1C
    asl
    asl
    asl
    ora broken_tile
    ora #WALL_COLUMN
    sta broken_tile
    txa
    rol
    rol
    rol
    rol
    and #3
    ora #$20
    sta broken_tile + 1
    count score
@skip:
    dey
    bpl @next
    rts

; No code tests anything. The player is sprite 0, and the PPU's flag says when one of its pixels touches the bricks.
    room pixels, "14 PIXEL PERFECT", "THE PPU TESTS SPRITE 0.", 3
    rules pixels
    jsr move_player
    bit status
    bvc :+
    jmp wound
:   rts

.macro each_room suffix, name, b, c, d, e, f, g, h, i, j, k, l, m, n
    .ifnblank name
    .addr .ident(.concat(.string(name), suffix))
    each_room suffix, b, c, d, e, f, g, h, i, j, k, l, m, n
    .endif
.endmacro

.rodata
room_data:  each_room "_data", ROOMS
room_rules: each_room "_rules", ROOMS

.code
.macro point_at table
    lda room
    asl
    tax
    lda table, x
    sta pointer
    lda table + 1, x
    sta pointer + 1
.endmacro

run_room:
    point_at room_rules
    jmp (pointer)

enter_room:
    lda #0
    sta PPUCTRL
    sta PPUMASK
    tax
:   sta $0300, x
    inx
    bne :-
    .repeat 2, digit
    sta score + digit
    sta damage + digit
    .endrepeat
    sta clock
    sta scroll
    sta status
    sta hurt
    sta attack
    sta grenade
    sta broken_tile + 1
    lda #48
    sta player_x
    lda #124
    sta player_y
    point_at room_data
    jsr draw_room
    lda (pointer), y
    sta shot_speed
    ldx #0
@enemy:
    iny
    lda (pointer), y
    cmp #NO_MORE
    beq @placed
    sta enemy_type, x
    .repeat 4, field
    iny
    lda (pointer), y
    sta enemy_x + field * MAX_ENEMIES, x
    .endrepeat
    inx
    bne @enemy
@placed:
    stx enemy_count
    lda room
    cmp #WALL_ROOM
    bcc :+
    jsr draw_wall
:   bit PPUSTATUS
    lda #$80
    sta PPUCTRL
    rts
