---@meta hitscope

--- A CPU address, a label, or `{ prg = offset }`, which names code in one bank. Offsets leave out the file's header.
---@alias hitscope.Address integer|string|{ prg: integer }

--- An address, `{ first, last }`, or `{ prg = first, last = last }`.
---@alias hitscope.Range hitscope.Address|[integer|string, integer|string]|{ prg: integer, last: integer }

--- `0xRRGGBB`, `"#rrggbb"`, `"#rrggbbaa"`, or white, black, grey, red, green, blue, yellow, orange, purple, cyan, pink.
---@alias hitscope.Color integer|string

--- What a hit does: it hurts the player, hurts the other object, collects it, or stops or carries the object.
---@alias hitscope.Effect "hurts"|"hurts_other"|"collects"|"supports"|"unknown"

--- Made by a kind, to be tested or shown.
---@class hitscope.Shape

--- The registers at one moment.
---@class hitscope.Cpu
---@field pc integer
---@field a integer
---@field x integer
---@field y integer
---@field s integer
---@field p integer
---@field carry boolean
---@field zero boolean
---@field negative boolean
---@field overflow boolean
---@field interrupt boolean
---@field decimal boolean

--- `hook:remove()` ends it. Hooks added or removed inside a hook take effect after the others at that moment have run.
---@class hitscope.Hook
---@field remove fun(self: hitscope.Hook)

--- What `hs.kind` takes.
---@class hitscope.KindSpec
---@field name? string required by `hs.kind`
---@field color? hitscope.Color by default from the name: enemies red, the player blue, shots white
---@field layer? integer higher is drawn on top
---@field category? integer 16 bits, default 1
---@field mask? integer the categories that it meets, default 0xFFFF
---@field group? integer kinds of one non-zero group always meet if it is positive, and never if it is negative
---@field world? boolean its coordinates are 16-bit, and `hs.camera` is taken off them
---@field wrap? boolean its coordinates and sizes wrap at 256
---@field move? fun(id: integer, dx: integer, dy: integer) lets the mouse drag it

--- A box by corner and size, by its edges (all included), or by its centre.
---@class hitscope.BoxFields
---@field id? integer tells objects of a kind apart from frame to frame; usually the slot
---@field x? number
---@field y? number
---@field w? number
---@field h? number
---@field left? number
---@field top? number
---@field right? number
---@field bottom? number
---@field cx? number
---@field cy? number
---@field rx? number half of `w`
---@field ry? number half of `h`

--- What `hs.routine` takes. With none of `hit`, `hit_at` and `miss_at`, the verdict is the geometry's.
---@class hitscope.RoutineSpec
---@field name? string
---@field at hitscope.Address|hitscope.Address[] where a test begins
---@field shapes? fun(cpu: hitscope.Cpu): hitscope.Shape?, hitscope.Shape?, string? nothing to skip; or a third, a name
---@field a? fun(cpu: hitscope.Cpu): hitscope.Shape with `b`, in place of `shapes`; see `hs.objects`
---@field b? fun(cpu: hitscope.Cpu): hitscope.Shape
---@field hit? string|fun(cpu: hitscope.Cpu): any read on return: a flag or register, as in `"carry"` or `"not a"`
---@field hit_at? hitscope.Address|hitscope.Address[] for inlined code: reached only on a hit
---@field miss_at? hitscope.Address|hitscope.Address[] reached on a miss, or after `hit_at`
---@field done_at? hitscope.Address|hitscope.Address[] where to read `hit`, instead of on return
---@field delay? integer in place of `hs.delay`
---@field effect? hitscope.Effect what its hits do; `hs.effect` says that of the names that `shapes` gives

--- What `hs.terrain` takes. A class is `"solid"`, `"platform"` (solid from above), `"hazard"` or any other word.
---@class hitscope.Terrain
---@field at? fun(x: integer, y: integer): any the class at a point of the map; `true` is solid, and nothing is open
---@field classes? table<any, string> the class of each value that `at` returns
---@field size? integer of a cell, default 16
---@field width? integer in place of `size`
---@field height? integer in place of `size`
---@field camera? fun(): integer?, integer? the point of the map at the screen's top left corner; default `hs.camera`
---@field active? fun(): boolean whether there is terrain now
---@field active_at? hitscope.Address code that runs during play; there is terrain only for half a second after it
---@field looks? table<string, string> in place of `at`: for each class, the background tiles' checksums, from discovery

--- What `hs.call` takes.
---@class hitscope.Call
---@field at integer|string the routine's CPU address
---@field banks? table<integer, integer> the PRG offset to map at each CPU address, 8 KiB at a time
---@field stop_at? integer|string where to stop, if not on the routine's return
---@field a? integer
---@field x? integer
---@field y? integer
---@field carry? boolean
---@field ram? table<integer, integer> bytes to set first

--- What `hs.objects` takes. A size or offset is a number, `{ table_address }`, a label, or a function of the slot.
---@class hitscope.ObjectsSpec
---@field kind hitscope.Kind
---@field x integer|string the table of positions
---@field y integer|string
---@field x_high? integer|string
---@field y_high? integer|string
---@field index? "a"|"x"|"y"|fun(cpu: hitscope.Cpu): integer the offset into the tables; none for a single object
---@field stride? integer bytes from one slot to the next, default 1
---@field w? any without a size, the object is a point
---@field h? any
---@field dx? any
---@field dy? any
---@field centred? boolean

--- One of several things, chosen by the byte at an address. A value with no choice leaves the test out.
---@class hitscope.Choice
---@field by integer|string
---@field choices table<integer, any>

--- One side of `hs.declare`. A size, an offset or an id is a number, `{ table_address }`, a label or a formula.
---@class hitscope.DeclaredSide
---@field kind hitscope.Kind|hitscope.Choice without `world` or `wrap`
---@field shape? "box"|"circle"|"diamond" default a box; the others have their middle at `x` and `y`
---@field r? any the radius of those
---@field x integer|string the table of positions, or a formula
---@field y integer|string
---@field index? "a"|"x"|"y" the register that holds the offset into the tables; none for a single object
---@field stride? integer bytes from one slot to the next, default 1
---@field id? any default the slot
---@field w? any default 1; a shape of 1×1 is a point
---@field h? any
---@field dx? any
---@field dy? any

--- What `hs.declare` takes.
---@class hitscope.Declaration
---@field name? string|hitscope.Choice
---@field at hitscope.Address where a test begins
---@field a hitscope.DeclaredSide
---@field b hitscope.DeclaredSide
---@field hit? string a flag or register that is read on return, as in `"carry"` or `"not a"`
---@field hit_at? hitscope.Address code that only a hit reaches
---@field miss_at? hitscope.Address code that only a miss reaches
---@field delay? integer in place of `hs.delay`
---@field effect? hitscope.Effect
---@field when? string a formula that is not 0 for the calls that are recorded under `name`
---@field where? string[] steps that the formulas share, each as `"name = formula"`
---@field roles? hitscope.Role[] other meanings of its tests; the first that applies is used

--- Another meaning of a declared routine's tests.
---@class hitscope.Role
---@field when? string a formula that is not 0 for such a test
---@field name string
---@field effect? hitscope.Effect
---@field a? hitscope.Kind
---@field b? hitscope.Kind

--- Where one coordinate of a lookup's point is caught, just before the game drops its low bits.
---@class hitscope.PointSource
---@field at hitscope.Address
---@field ram? integer|string where it is, if not in A
---@field second? boolean it is of the second of two points, which the lookups take in turns

--- What `hs.lookup` takes.
---@class hitscope.Lookup
---@field name? string
---@field at hitscope.Address where the tile has just been loaded
---@field register? "a"|"x"|"y" default A
---@field w integer the size of a tile
---@field h integer
---@field solid integer[][] the first and the last of each run of solid tiles
---@field x hitscope.PointSource[]
---@field y hitscope.PointSource[]
---@field screen_x? string a formula of `x`, for the point on screen
---@field screen_y? string

--- What `hs.map` takes. On a copy of the console, the player is put on each cell at `from`, and the game runs to `at`.
---@class hitscope.Map
---@field from hitscope.Address[] where the game is about to read the player's position for a look at its map
---@field at hitscope.Address where it has the answer
---@field register? "a"|"x"|"y" which holds the answer; default A
---@field size? 8|16 of a cell; default 16
---@field player hitscope.Player
---@field classes table<string, integer[]> the answers of each class, `"open"` among them

--- A coordinate of more than one byte.
---@class hitscope.Coordinate
---@field byte integer|string
---@field scale? integer the pixels for each unit of that byte, default 1
---@field fraction? integer|string the byte of 256ths of a unit
---@field high? integer|string the byte into which it carries
---@field copies? (integer|string)[] bytes that must be moved with it

--- What `hs.player` takes.
---@class hitscope.Player
---@field x? integer|string|hitscope.Coordinate
---@field y? integer|string|hitscope.Coordinate

--- What `hs.harm` takes.
---@class hitscope.Harm
---@field falls? integer|string a byte of health or lives
---@field blinks? integer|string a timer that a harm starts
---@field taken? hitscope.Address a branch that only a harm takes
---@field not_taken? hitscope.Address one that only a harm does not take

--- Two objects that the game has found touching. Each side has `kind`, `id`, `x`, `y`, `w` and `h`.
---@class hitscope.Contact
---@field routine string
---@field frame integer
---@field hit boolean
---@field a table
---@field b table

--- A sort of object, which makes its shapes.
---@class hitscope.Kind
local kind = {}

--- A box. It covers `x <= px < x + w`.
---@param fields hitscope.BoxFields
---@return hitscope.Shape
function kind:box(fields) end

--- A cell of a map. It may be empty, so a miss inside it is no disagreement.
---@param fields hitscope.BoxFields
---@return hitscope.Shape
function kind:tile(fields) end

--- One pixel.
---@param fields { id: integer?, x: number, y: number }
---@return hitscope.Shape
function kind:point(fields) end

--- A line, both ends included.
---@param fields { id: integer?, x: number, y: number, x2: number, y2: number }
---@return hitscope.Shape
function kind:line(fields) end

--- A disc.
---@param fields { id: integer?, x: number, y: number, r: number }
---@return hitscope.Shape
function kind:circle(fields) end

--- A convex polygon of up to 64 points.
---@param fields { id: integer?, points: [number, number][] }
---@return hitscope.Shape
function kind:polygon(fields) end

--- The box of a hardware sprite, 0 to 63.
---@param index integer
---@return hitscope.Shape
function kind:sprite(index) end

--- Changes the kind's colour, layer or filter at once.
---@param changes hitscope.KindSpec
---@return hitscope.Kind
function kind:set(changes) end

--- The module. Its memories are read and written by index, without side effects; `#` gives a chip's size.
---@class hitscope
---@field ram table<hitscope.Address, integer> all that the CPU sees
---@field prg_rom table<integer, integer>
---@field prg_ram table<integer, integer>
---@field chr_rom table<integer, integer>
---@field chr_ram table<integer, integer>
---@field ppu table<integer, integer> all that the PPU sees
---@field oam table<integer, integer>
---@field palette table<integer, integer>
---@field nametables table<integer, integer>
---@field state table plain data here is kept in savestates
local hs = {}

--- Declares a kind of object. Declaring it again with only its name keeps its colour and its filter.
---@param spec hitscope.KindSpec
---@return hitscope.Kind
function hs.kind(spec) end

--- Records every run of one of the game's collision routines.
---@param spec hitscope.RoutineSpec
function hs.routine(spec) end

--- Says what the hits of the tests with this name do.
---@param routine string
---@param effect hitscope.Effect
function hs.effect(routine, effect) end

--- Declares the game's map, which is then drawn over the whole screen.
---@param spec hitscope.Terrain
function hs.terrain(spec) end

--- Runs one of the game's routines on a scratch copy of the console. Returns its registers and its memory, or nothing
--- if it does not return.
---@param spec hitscope.Call
---@return hitscope.Cpu?, table<integer|string, integer>?
function hs.call(spec) end

--- Describes a table of objects in RAM, for a routine's `a` or `b`. They can then be dragged too.
---@param spec hitscope.ObjectsSpec
---@return fun(cpu: hitscope.Cpu): hitscope.Shape
function hs.objects(spec) end

--- Describes a routine by addresses and numbers alone. Its tests are recorded without running Lua, which counts where
--- there are a hundred in a frame. The description is read once.
---@param spec hitscope.Declaration
function hs.declare(spec) end

--- Gives addresses the names by which this script's declarations and formulas know them.
---@param names table<string, integer>
function hs.names(names) end

--- Declares the game's test of a point against its map of tiles.
---@param spec hitscope.Lookup
function hs.lookup(spec) end

--- Says how to ask the game's own code about its terrain, which is then drawn over the whole screen.
---@param spec hitscope.Map
function hs.map(spec) end

--- Says where the player's position is kept, for ghosts, maps, drills and searches.
---@param spec hitscope.Player
function hs.player(spec) end

--- Says what shows that the player is hurt.
---@param spec hitscope.Harm
function hs.harm(spec) end

--- Records one test. Without `hit`, the verdict is the geometry's.
---@param a hitscope.Shape
---@param b hitscope.Shape
---@param hit? boolean
---@param routine? string
function hs.test(a, b, hit, routine) end

--- Shows a shape that is not being tested.
---@param shape hitscope.Shape
---@param delay? integer
function hs.show(shape, delay) end

--- Records the PPU's sprite-0 hit as a test, in the frames in which `wanted` is absent or true.
---@param sprite hitscope.Kind
---@param background hitscope.Kind
---@param wanted? fun(): boolean
---@return hitscope.Hook
function hs.sprite_zero(sprite, background, wanted) end

--- The free pixels between two shapes; negative if they overlap.
---@param a hitscope.Shape
---@param b hitscope.Shape
---@return integer
function hs.gap(a, b) end

--- The pairs that are touching now.
---@return hitscope.Contact[]
function hs.contacts() end

--- The frame's tests so far, hits and misses, of every script and of the profile. In `on_frame` that is all of them.
---@return hitscope.Contact[]
function hs.tests() end

--- Whether the player has been hurt in this frame. It is an error if no sign of harm and no hit that hurts is known.
---@return boolean
function hs.hurt() end

--- The last harm in the 300 frames up to now, with the fields that [`hitscope why`](why.md#the-answer) writes, or nil
--- if nothing hurt. It needs no knowledge of the game. It is an error if no player can be found, or if the play has
--- left its movie in `hitscope run`.
---@return table?
function hs.why() end

--- Every harm of the play up to now, the earliest first, each as `hs.why` gives it.
---@return table[]
function hs.harms() end

--- Where the game reacts to the object at a point of the picture, as [`hitscope probe`](analysis.md#probe) writes it.
--- Call it between frames.
---@param x integer
---@param y integer
---@param reach integer? keeps to so many pixels around the object
---@return table
function hs.probe(x, y, reach) end

--- Gives the world position of the screen's top left corner, for kinds with `world`.
---@param position fun(): integer, integer?
function hs.camera(position) end

--- How many sprite uploads pass before a test is drawn. The default, 1, suits most games.
---@param uploads integer
function hs.delay(uploads) end

--- Calls before the instruction runs.
---@param at hitscope.Range
---@param callback fun(cpu: hitscope.Cpu)
---@return hitscope.Hook
function hs.on_exec(at, callback) end

--- Calls after an instruction reads data. A number returned replaces what LDA, LDX or LDY loaded.
---@param at hitscope.Range
---@param callback fun(address: integer, value: integer, previous: integer, pc: integer): integer?
---@return hitscope.Hook
function hs.on_read(at, callback) end

--- Calls after an instruction writes. A number returned is written instead.
---@param at hitscope.Range
---@param callback fun(address: integer, value: integer, previous: integer, pc: integer): integer?
---@return hitscope.Hook
function hs.on_write(at, callback) end

--- Calls after the game reads PPU memory through $2007.
---@param at integer|[integer, integer]
---@param callback fun(address: integer, value: integer)
---@return hitscope.Hook
function hs.on_ppu_read(at, callback) end

--- Calls after the game writes PPU memory through $2007.
---@param at integer|[integer, integer]
---@param callback fun(address: integer, value: integer)
---@return hitscope.Hook
function hs.on_ppu_write(at, callback) end

--- Inside a hook: calls once, when the routine that is running returns.
---@param callback fun(cpu: hitscope.Cpu)
---@return hitscope.Hook
function hs.on_return(callback) end

--- Calls when a frame has ended. What it draws appears on that frame.
---@param callback fun(frame: integer)
---@return hitscope.Hook
function hs.on_frame(callback) end

--- Calls on an event. `"contact"` passes whether it began or ended, and a `hitscope.Contact`.
---@param event "frame_start"|"frame"|"nmi"|"irq"|"reset"|"contact"|"state_loaded"|"state_saved"|"exit"
---@param callback function
---@return hitscope.Hook
function hs.on(event, callback) end

--- The byte `offset` after an address.
---@param at hitscope.Address
---@param offset? integer
---@return integer
function hs.byte(at, offset) end

--- A 16-bit value, whose high byte follows the low one unless it is given.
---@param low hitscope.Address
---@param high? hitscope.Address
---@return integer
function hs.word(low, high) end

--- Up to 16 bytes in a row, as that many results. It is quicker than reading each.
---@param at hitscope.Address
---@param count integer
---@return integer ...
function hs.bytes(at, count) end

--- A value of `bits` bits, 8 by default, as a signed number.
---@param value integer
---@param bits? integer
---@return integer
function hs.signed(value, bits) end

--- A label's address. If its file gives the bank, that is its PRG offset plus 0x10000000, which `hs.ram`,
--- `hs.prg_rom` and the hooks all take for that place in the ROM.
---@param label string
---@return integer
function hs.address(label) end

--- Where in PRG ROM a CPU address now leads.
---@param address integer
---@return integer?
function hs.prg_offset(address) end

--- The registers now.
---@return hitscope.Cpu
function hs.registers() end

--- Changes the registers and flags that are named.
---@param changes table
function hs.set_registers(changes) end

--- `line`, `dot`, `control`, `mask`, `status`, `oam_address`, `v`, `t`, `fine_x`; a sprite-0 hit's `hit_x`, `hit_y`.
---@return table<string, integer>
function hs.ppu_registers() end

--- The frame that is running, from 0.
---@return integer
function hs.frame() end

--- CPU cycles since power-on.
---@return integer
function hs.cycle() end

--- Whether the last frame passed without the game reading a controller.
---@return boolean
function hs.lagged() end

--- `name`, `crc32`, `md5`, `sha1`, `mapper`, `region`, `battery` and `header`.
---@return table
function hs.game() end

--- `a`, `b`, `select`, `start`, `up`, `down`, `left` and `right` of a player, 1 by default.
---@param player? integer
---@return table<string, boolean>
function hs.buttons(player) end

--- Holds (true) or keeps up (false) buttons, until the frame that is running or about to run ends.
---@param buttons table<string, boolean>
---@param player? integer
function hs.set_buttons(buttons, player) end

--- `x` and `y` in the picture's pixels, and the `left` and `right` buttons.
---@return table
function hs.mouse() end

--- The console as a string.
---@return string
function hs.save_state() end

--- Restores the console. The script keeps its variables.
---@param state string
function hs.load_state(state) end

--- Presses the reset button.
function hs.reset() end

--- Pauses the window when this frame ends.
function hs.pause() end

--- Undoes a pause.
function hs.resume() end

--- Ends `hitscope run` after this frame. The window pauses.
---@param status? integer the exit status, 0 by default
function hs.exit(status) end

--- Offers a checkbox, slider or list in the window, and returns a function that reads it.
---@param spec { name: string, default: any, min: number?, max: number?, choices: string[]? }
---@return fun(): any
function hs.option(spec) end

--- Writes on this frame.
---@param x number
---@param y number
---@param text any
---@param color? hitscope.Color
---@param background? hitscope.Color
function hs.text(x, y, text, color, background) end

--- Draws a box on this frame.
---@param x number
---@param y number
---@param w number
---@param h number
---@param outline? hitscope.Color
---@param fill? hitscope.Color
function hs.draw_box(x, y, w, h, outline, fill) end

--- Draws a line on this frame.
---@param x number
---@param y number
---@param x2 number
---@param y2 number
---@param color? hitscope.Color
function hs.draw_line(x, y, x2, y2, color) end

--- Draws a pixel on this frame.
---@param x number
---@param y number
---@param color? hitscope.Color
function hs.draw_pixel(x, y, color) end

return hs
