; A test of `why`: the game of `rooms`, with health that is cut down to its most before a hit takes from it.

HAS_GAME_OVER = 1
FULL_HEALTH = 6
KNOCK_BACK = 60
.include "rooms.s"
