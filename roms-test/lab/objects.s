; Movement, attacks and their consequences.

.code
move_player:
    lda hurt
    beq :+
    dec hurt
:   ldx player_x
    ldy player_y
    lda held
    lsr
    bcc :+
    cpx #184
    bcs :+
    inx
:   lsr
    bcc :+
    cpx #9
    bcc :+
    dex
:   lsr
    bcc :+
    cpy #FIELD_BOTTOM - 12
    bcs :+
    iny
:   lsr
    bcc :+
    cpy #FIELD_TOP + 9
    bcc :+
    dey
:   stx player_x
    sty player_y
    rts

.macro bounce position, speed, least, most
    lda position, x
    clc
    adc speed, x
    sta position, x
    cmp #least
    bcc :+
    cmp #most
    bcc :++
:   lda #0
    sec
    sbc speed, x
    sta speed, x
:
.endmacro

move_enemies:
    ldx enemy_count
@next:
    dex
    bmi @done
    bounce enemy_x, enemy_dx, 16, 224
    bounce enemy_y, enemy_dy, FIELD_TOP + 4, FIELD_BOTTOM - 12
    lda enemy_flash, x
    beq @next
    dec enemy_flash, x
    jmp @next
@done:
    rts

; Moves the shots, and fires one if B is in A.
run_shots:
    and #BUTTON_B
    sta scratch
    ldx #MAX_SHOTS - 1
@next:
    lda shot_x, x
    beq @free
    clc
    adc shot_speed
    cmp #236
    bcc @store
    lda #0
    beq @store
@free:
    lda scratch
    beq @skip
    lda #0
    sta scratch
    jsr beep
    lda player_y
    clc
    adc #6
    sta shot_y, x
    lda player_x
    adc #16
@store:
    sta shot_x, x
@skip:
    dex
    bpl @next
    rts

; Counts `attack` from 1, on a press of B, up to A. Returns it in A.
run_attack:
    sta scratch
    lda attack
    bne @running
    bit pressed
    bvc @done
    jsr beep
@running:
    inc attack
    lda scratch
    cmp attack
    bcs @done
    lda #0
    sta attack
@done:
    lda attack
    rts

.macro count number
    inc number
    lda number
    eor #10
    bne :+
    sta number
    inc number + 1
    lda number + 1
    eor #10
    bne :+
    sta number + 1
:
.endmacro

; Enemy X has been hit.
strike:
    lda enemy_flash, x
    bne @done
    lda #16
    sta enemy_flash, x
    count score
    lda #$04
    jmp crash
@done:
    rts

wound:
    lda hurt
    bne @done
    lda #32
    sta hurt
    count damage
    lda #$0C
    jmp crash
@done:
    rts

beep:
    lda #$81
    sta $4000
    lda #$A3
    sta $4001
    lda #$70
    sta $4002
    lda #$48
    sta $4003
    rts

; Noise of period A.
crash:
    sta $400E
    lda #$02
    sta $400C
    lda #$58
    sta $400F
    rts
