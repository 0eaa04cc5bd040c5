; The collision lab: one room for each thing that hitbox hunters look for.
; rooms.s states each room's true values; collide.s has the routines that scripts hook.

PPUCTRL   = $2000
PPUMASK   = $2001
PPUSTATUS = $2002
PPUSCROLL = $2005
PPUADDR   = $2006
PPUDATA   = $2007
OAMDMA    = $4014
JOYPAD    = $4016
OAM       = $0200

BUTTON_A = $80
BUTTON_B = $40
SELECT   = $20
START    = $10
UP       = $08
DOWN     = $04
LEFT     = $02
RIGHT    = $01

MAX_ENEMIES = 13
MAX_SHOTS   = 10
FIELD_TOP    = 56
FIELD_BOTTOM = 200
WALL_COLUMN  = 20
WALL_COLUMNS = 4

; What a box belongs to. The script gives them the same names.
.enum Kind
    player
    shot
    whip
    slash
    grenade
    blade
    magic
    enemy
    hazard
    stone
    laser
.endenum

; A sort of enemy: its look and its box.
.struct Type
    figure .byte
    kind   .byte
    left   .byte
    top    .byte
    width  .byte
    height .byte
.endstruct

.ifdef DISK
.include "disk.s"
.else
.segment "HEADER"
    .byte "NES", $1A, 1, 1
.endif

.zeropage
pointer:      .res 2
scratch:      .res 4
ready:        .res 1    ; The frame's work is done, and the NMI may show it.
clock:        .res 1    ; Game frames since the room began.
held:         .res 1
pressed:      .res 1
room:         .res 1
scroll:       .res 1
status:       .res 1    ; $2002 as the last picture left it.
next_sprite:  .res 1
player_x:     .res 1
player_y:     .res 1
stance:       .res 1
hurt:         .res 1    ; Frames of flashing left.
attack:       .res 1    ; 1 on the frame of the press, counting up; 0 at rest.
grenade:      .res 1
grenade_x:    .res 1
grenade_y:    .res 1
enemy_count:  .res 1
shot_speed:   .res 1
score:        .res 2    ; Two decimal digits each.
damage:       .res 2
broken_tile:  .res 2    ; A nametable address to blank, high byte 0 for none.
a_x:          .res 1    ; The two boxes under test.
a_y:          .res 1
a_w:          .res 1
a_h:          .res 1
a_kind:       .res 1
a_id:         .res 1
b_x:          .res 1
b_y:          .res 1
b_w:          .res 1
b_h:          .res 1
b_kind:       .res 1
b_id:         .res 1

.bss
enemy_type:   .res MAX_ENEMIES
enemy_x:      .res MAX_ENEMIES
enemy_y:      .res MAX_ENEMIES
enemy_dx:     .res MAX_ENEMIES
enemy_dy:     .res MAX_ENEMIES
enemy_flash:  .res MAX_ENEMIES
shot_x:       .res MAX_SHOTS    ; 0 for a free slot.
shot_y:       .res MAX_SHOTS
wall:         .res 32 * WALL_COLUMNS

.include "art.s"

.code
reset:
    sei
    ldx #$FF
    txs
    lda #$40
    sta $4017
    inx
    stx PPUCTRL
    stx PPUMASK
    bit PPUSTATUS
:   bit PPUSTATUS
    bpl :-
    txa
:   sta $00, x
    sta $0300, x
    inx
    bne :-
:   bit PPUSTATUS
    bpl :-
    lda #$09
    sta $4015
    jsr enter_room

main_loop:
    jsr read_pad
    lda pressed
    and #SELECT | START
    beq :+
    jsr change_room
:   lda #0
    sta next_sprite
    jsr move_enemies
    jsr run_room
    jsr draw_objects
    inc clock
    inc ready
:   lda ready
    bne :-
    jmp main_loop

change_room:
    ldx room
    and #SELECT
    beq @back
    inx
    cpx #ROOM_COUNT
    bcc @go
    ldx #1
@back:
    dex
    bpl @go
    ldx #ROOM_COUNT - 1
@go:
    stx room
    jmp enter_room

read_pad:
    ldx #1
    stx JOYPAD
    stx scratch
    dex
    stx JOYPAD
:   lda JOYPAD
    lsr
    rol scratch
    bcc :-
    lda held
    eor #$FF
    and scratch
    sta pressed
    lda scratch
    sta held
    rts

nmi:
    pha
    lda ready
    beq @done           ; A lag frame: the last picture stays.
    lda PPUSTATUS
    sta status
    lda #>OAM
    sta OAMDMA
    jsr update_screen
    dec ready
@done:
    pla
irq:
    rti

.include "screen.s"
.include "objects.s"
.include "collide.s"
.include "rooms.s"

.segment "VECTORS"
    .addr nmi, reset, irq
