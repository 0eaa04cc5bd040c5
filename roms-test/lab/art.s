; Tiles, and the figures made of them. In a picture, 1 to 3 are colours and a dot is clear.

.macro plane_row text, first, plane
    .local bits
    bits .set 0
    .repeat 8, column
    bits .set bits << 1 | (.strat(text, first + column) <> '.' && .strat(text, first + column) >> plane & 1)
    .endrepeat
    .byte bits
.endmacro

.macro rows first, r0, r1, r2, r3, r4, r5, r6, r7
    .repeat 2, plane
    plane_row r0, first, plane
    plane_row r1, first, plane
    plane_row r2, first, plane
    plane_row r3, first, plane
    plane_row r4, first, plane
    plane_row r5, first, plane
    plane_row r6, first, plane
    plane_row r7, first, plane
    .endrepeat
.endmacro

.macro tile name, r0, r1, r2, r3, r4, r5, r6, r7
    name = (* - tiles) / 16
    rows 0, r0, r1, r2, r3, r4, r5, r6, r7
.endmacro

; Eight rows of a picture that is 16 wide: two tiles.
.macro wide name, r0, r1, r2, r3, r4, r5, r6, r7
    tile name, r0, r1, r2, r3, r4, r5, r6, r7
    rows 8, r0, r1, r2, r3, r4, r5, r6, r7
.endmacro

; A letter at its ASCII code: seven rows of five bits, made bold, in colour 3.
.macro glyph letter, r0, r1, r2, r3, r4, r5, r6
    .res letter * 16 - (* - tiles)
    .repeat 2
    .byte r0 << 2 | r0 << 1, r1 << 2 | r1 << 1, r2 << 2 | r2 << 1, r3 << 2 | r3 << 1
    .byte r4 << 2 | r4 << 1, r5 << 2 | r5 << 1, r6 << 2 | r6 << 1, 0
    .endrepeat
.endmacro

.segment "TILES"
tiles:
    .res 2 * 16
    tile TILE_STAR, "........", "........", "...1....", "........", "........", "........", "........", "........"
    tile TILE_STAR_2, "........", "........", ".....1..", "....121.", ".....1..", "........", "........", "........"
    tile TILE_RULE, "........", "22222222", "11111111", "........", "........", "........", "........", "........"
    tile TILE_FLOOR, "33333333", "22222222", "21112111", "1...1...", "........", "........", "........", "........"
    tile TILE_BRICK, "3333333.", "3222221.", "3222221.", "3222221.", "3222221.", "3222221.", "1111111.", "........"
    tile TILE_SHOT, ".112233.", "12233333", "12233333", ".112233.", "........", "........", "........", "........"
    tile TILE_MITE, "2..22..2", ".222222.", "23122132", "23322332", "22222222", ".211112.", ".2.22.2.", "2......2"
    tile TILE_PROBE, "...33...", "..3223..", ".322223.", "32233223", "32233223", ".122221.", "..1221..", "...11..."
    tile TILE_SPARK, "3..3...3", ".2.3..2.", "..2332..", "3333333.", ".3333333", "..2332..", ".2..3.2.", "3...3..3"
    tile TILE_PANE, "3221....", "3221....", "3321....", "3231....", "3221....", "3221....", "3221....", "3221...."
    tile TILE_LASER, "3.......", "2.......", "3.......", "2.......", "3.......", "2.......", "3.......", "2......."
    tile TILE_CHAIN, "........", ".22..22.", "23322332", "21122112", ".11..11.", "........", "........", "........"
    tile TILE_BLADE, "33333333", "........", "........", "........", "........", "........", "........", "........"

.linecont +
    wide TILE_PLAYER, \
        ".....222222.....", \
        "...2233333322...", \
        "..223222222222..", \
        "..232222111111..", \
        ".22222211333311.", \
        ".22222211311311.", \
        ".22222211333311.", \
        "1222222221111122"
    wide TILE_PLAYER_LOW, \
        "1122222222222233", \
        "1112222222222233", \
        ".11122222222211.", \
        "..111111111111..", \
        "...12.1111.21...", \
        "..122..11..221..", \
        "..33...33...33..", \
        "..3....3.....3.."
    wide TILE_DRONE, \
        "2..............2", \
        "22...222222...22", \
        ".22222333322222.", \
        "..222322222222..", \
        ".22222222222222.", \
        "2223332222333222", \
        "2231132222311322", \
        "2231132222311322"
    wide TILE_DRONE_LOW, \
        "2223332222333222", \
        "2222222222222222", \
        "1222213131312221", \
        ".12221111111221.", \
        "..112222222211..", \
        ".11.11111111.11.", \
        "11...1....1...11", \
        "1...11....11...1"
    wide TILE_STONE, \
        "..23332.........", \
        ".2333222........", \
        "233222221.......", \
        "232222221.......", \
        "222222211.......", \
        "222222111.......", \
        "122221111.......", \
        ".1111111........"
    wide TILE_STONE_LOW, \
        "..11111.........", \
        "................", \
        "................", \
        "................", \
        "................", \
        "................", \
        "................", \
        "................"
    wide TILE_SUN, \
        "...............2", \
        ".........2....22", \
        "....2....22..222", \
        "....22...2222222", \
        "..2222222222222.", \
        "...2222222333333", \
        "....222233333333", \
        "....222333322222"
    wide TILE_SUN_LOW, \
        "....223332221111", \
        ".2222233221111..", \
        "..222333211.....", \
        "...2233221......", \
        "...2233211......", \
        "..22233211....33", \
        ".222233211...333", \
        "2222233211...333"

    glyph ',', 0, 0, 0, 0, 0, 4, 8
    glyph '.', 0, 0, 0, 0, 0, 0, 8
    glyph '0', 14, 17, 19, 21, 25, 17, 14
    glyph '1', 4, 12, 4, 4, 4, 4, 31
    glyph '2', 30, 1, 1, 14, 16, 16, 31
    glyph '3', 30, 1, 1, 14, 1, 1, 30
    glyph '4', 17, 17, 17, 31, 1, 1, 1
    glyph '5', 31, 16, 16, 30, 1, 1, 30
    glyph '6', 14, 16, 16, 30, 17, 17, 14
    glyph '7', 31, 1, 1, 2, 4, 4, 4
    glyph '8', 14, 17, 17, 14, 17, 17, 14
    glyph '9', 14, 17, 17, 15, 1, 1, 14
    glyph ':', 0, 4, 0, 0, 0, 4, 0
    glyph '=', 0, 0, 31, 0, 31, 0, 0
    glyph 'A', 14, 17, 17, 31, 17, 17, 17
    glyph 'B', 30, 17, 17, 30, 17, 17, 30
    glyph 'C', 15, 16, 16, 16, 16, 16, 15
    glyph 'D', 30, 17, 17, 17, 17, 17, 30
    glyph 'E', 31, 16, 16, 30, 16, 16, 31
    glyph 'F', 31, 16, 16, 30, 16, 16, 16
    glyph 'G', 15, 16, 16, 19, 17, 17, 15
    glyph 'H', 17, 17, 17, 31, 17, 17, 17
    glyph 'I', 31, 4, 4, 4, 4, 4, 31
    glyph 'J', 7, 1, 1, 1, 1, 17, 14
    glyph 'K', 17, 17, 18, 28, 18, 17, 17
    glyph 'L', 16, 16, 16, 16, 16, 16, 31
    glyph 'M', 17, 27, 21, 17, 17, 17, 17
    glyph 'N', 17, 25, 21, 19, 17, 17, 17
    glyph 'O', 14, 17, 17, 17, 17, 17, 14
    glyph 'P', 30, 17, 17, 30, 16, 16, 16
    glyph 'Q', 14, 17, 17, 17, 17, 18, 13
    glyph 'R', 30, 17, 17, 30, 17, 17, 17
    glyph 'S', 15, 16, 16, 14, 1, 1, 30
    glyph 'T', 31, 4, 4, 4, 4, 4, 4
    glyph 'U', 17, 17, 17, 17, 17, 17, 14
    glyph 'V', 17, 17, 17, 17, 10, 10, 4
    glyph 'W', 17, 17, 17, 17, 21, 27, 17
    glyph 'X', 17, 17, 10, 4, 10, 17, 17
    glyph 'Y', 17, 17, 10, 4, 4, 4, 4
    glyph 'Z', 31, 1, 2, 4, 8, 16, 31

END_OF_FIGURE = $80
BLUE   = 0
RED    = 1
GREY   = 2
YELLOW = 3
FLIP_X = $40
FLIP_Y = $80

; Four tiles, mirrored as `flips` says.
.macro square left, top, first, palette, flips
    .repeat 4, part
    .byte left + ((part & 1) ^ (flips >> 6 & 1)) * 8, top + ((part >> 1) ^ (flips >> 7)) * 8, first + part, palette | flips
    .endrepeat
.endmacro

; Four of a tile in a row.
.macro run dx, dy, tile, palette
    .repeat 4, part
    .byte part * dx, part * dy, tile, palette
    .endrepeat
    .byte END_OF_FIGURE
.endmacro

; Each part is x, y, tile and attributes.
.rodata
figures:
figure_player: square 0, 0, TILE_PLAYER, BLUE, 0
               .byte END_OF_FIGURE
figure_drone:  square 0, 0, TILE_DRONE, RED, 0
               .byte END_OF_FIGURE
figure_stone:  square 0, 0, TILE_STONE, GREY, 0
               .byte END_OF_FIGURE
figure_sun:    square 0, 0, TILE_SUN, RED, 0
               square 16, 0, TILE_SUN, RED, FLIP_X
               square 0, 16, TILE_SUN, RED, FLIP_Y
               square 16, 16, TILE_SUN, RED, (FLIP_X | FLIP_Y)
               .byte END_OF_FIGURE
figure_pane:   run 0, 8, TILE_PANE, BLUE
figure_laser:  run 0, 8, TILE_LASER, RED
figure_whip:   run 8, 0, TILE_CHAIN, YELLOW
figure_blade:  run 8, 0, TILE_BLADE, YELLOW
figure_shot:   .byte 0, 0, TILE_SHOT, YELLOW, END_OF_FIGURE
figure_mite:   .byte 0, 0, TILE_MITE, RED, END_OF_FIGURE
figure_probe:  .byte 0, 0, TILE_PROBE, BLUE, END_OF_FIGURE
figure_spark:  .byte 0, 0, TILE_SPARK, YELLOW, END_OF_FIGURE
