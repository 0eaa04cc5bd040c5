; The collision routines. Each returns carry set on a hit, and keeps X and Y.

.code
test_attack:
    jmp overlap
test_damage:
    nop

; Box A against box B. A box covers x <= px < x + w.
overlap:
    lda a_x
    clc
    adc a_w
    cmp b_x
    bcc miss
    beq miss
    lda b_x
    clc
    adc b_w
    cmp a_x
    bcc miss
    beq miss
    lda a_y
    clc
    adc a_h
    cmp b_y
    bcc miss
    beq miss
    lda b_y
    clc
    adc b_h
    cmp a_y
    beq miss
    rts
miss:
    clc
    rts

; The level line of a_w pixels that starts at a_x, a_y, against box B.
test_line:
    lda a_y
    sec
    sbc b_y
    cmp b_h
    bcs miss
    lda a_x
    clc
    adc a_w
    sbc b_x             ; Carry is clear, so this is the line's last pixel.
    bcc miss
    lda b_x
    clc
    adc b_w
    clc
    sbc a_x
    rts

; The point a_x, a_y against the wall's tile under it. It returns that tile's index in b_id.
test_tile:
    lda a_x
    clc
    adc scroll
    lsr
    lsr
    lsr
    sec
    sbc #WALL_COLUMN
    cmp #WALL_COLUMNS
    bcs miss
    sta b_id
    lda a_y
    and #$F8
    lsr
    ora b_id
    sta b_id
    sty scratch
    tay
    lda wall, y
    ldy scratch
    cmp #1
    rts

.macro set_box_a kind, left, top, width, height
    lda player_x
    clc
    adc left
    sta a_x
    lda player_y
    clc
    adc top
    sta a_y
    lda width
    sta a_w
    lda height
    sta a_h
    lda #kind
    sta a_kind
    lda #0
    sta a_id
.endmacro

load_player:
    set_box_a Kind::player, #0, #0, #16, #16
    rts

load_player_point:
    set_box_a Kind::player, #8, #8, #1, #1
    rts

; Shot Y into box A. Zero is set if there is none.
load_shot:
    lda #8
    sta a_w
    lda #4
    sta a_h
    sty a_id
    lda shot_y, y
    sta a_y
    lda shot_x, y
    sta a_x
    rts

; Enemy X into box B.
load_enemy:
    ldy enemy_type, x
load_enemy_as:
    lda enemy_x, x
    clc
    adc types + Type::left, y
    sta b_x
    lda enemy_y, x
    clc
    adc types + Type::top, y
    sta b_y
    lda types + Type::width, y
    sta b_w
    lda types + Type::height, y
    sta b_h
    lda types + Type::kind, y
    sta b_kind
    stx b_id
    rts

player_against_all:
    jsr load_player
box_hurts_by_all:
    ldx enemy_count
    lda #0
; Box A against the enemies from A up to X.
box_hurts_by_range:
    sta pointer
@next:
    dex
    bmi @done
    cpx pointer
    bcc @done
    jsr load_enemy
    jsr test_damage
    bcc @next
    jsr wound
    jmp @next
@done:
    rts

; Box A against every enemy. Returns the number of hits in `pointer`.
box_strikes_all:
    lda #0
    sta pointer
    ldx enemy_count
@next:
    dex
    bmi @done
    jsr load_enemy
    jsr test_attack
    bcc @next
    inc pointer
    jsr strike
    jmp @next
@done:
    rts

; Every shot, as kind A, against every enemy. A shot that hits is spent.
shots_strike_all:
    sta a_kind
    ldy #MAX_SHOTS - 1
@next:
    jsr load_shot
    beq :+
    jsr box_strikes_all
    ldy a_id
    lda pointer
    beq :+
    lda #0
    sta shot_x, y
:   dey
    bpl @next
    rts
