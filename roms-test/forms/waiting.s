; A test of `why`: the game of `rooms`, in which one hit ends the game. It then waits for Start, and loads the room again
; with the hero a step from where it died.

HAS_GAME_OVER = 1
FULL_HEALTH = 1
KNOCK_BACK = 12
.include "rooms.s"
