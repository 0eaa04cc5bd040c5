; The one level of all five games: 32x15 cells of 16 pixels, over two nametables.

OPEN = 0
SOLID = 1
SPIKES = 2

; Gives `class`, and the `look` that is drawn. A false wall looks solid, and an invisible block looks open.
.macro cell_at column, row
  class .set OPEN
  .if (row >= 12 .and (column < 24 .or column > 26)) .or (row = 7 .and column >= 4 .and column <= 6)
    class .set SOLID
  .elseif row = 11 .and (column = 16 .or column = 17)
    class .set SPIKES
  .endif
  look .set class
  .if column = 12 .and (row = 10 .or row = 11)
    look .set SOLID
  .elseif column = 9 .and row = 7
    class .set SOLID
  .elseif row = 1
    look .set 3 ; The status bar's lower edge, which sprite 0 meets.
  .elseif row >= 3 .and row <= 5 .and (column * 7 + row * row * 5) .mod 11 < 2
    look .set 3 ; A cloud.
  .endif
.endmacro

.code
; By page of 16 columns, then by row.
classes:
  .repeat 512, index
    cell_at (index .mod 16 + index / 256 * 16), (index .mod 256 / 16)
    .byte class
  .endrepeat
looks:
  .repeat 512, index
    cell_at (index .mod 16 + index / 256 * 16), (index .mod 256 / 16)
    .byte look
  .endrepeat

.segment "CHR"
  .res 16
  .byte $FF, $81, $81, $FF, $FF, $18, $18, $FF, $00, $7E, $7E, $00, $00, $E7, $E7, $00 ; Bricks.
  .byte $10, $10, $38, $38, $7C, $7C, $FE, $FE, $10, $10, $38, $38, $7C, $7C, $FE, $FE ; Spikes.
  .byte $00, $00, $00, $00, $00, $00, $00, $00, $00, $3C, $7E, $FF, $FF, $7E, $00, $00 ; Cloud.
  .repeat 12, tile ; The hero's two ways, the foe, and the status bar.
    .byte $7E, $FF, $FF - (tile << 2), $FF, $FF, $FF, $FF, $7E
    .res 8
  .endrepeat
