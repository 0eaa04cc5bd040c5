-- The `hitscope` module. `scripts/library/hitscope.lua` describes it.
local host, use = ...
local strict, memory, hooks = use "strict", use "native.memory", use "native.hooks"
local kinds, routine, color, pad = use "native.kind", use "native.routine", use "native.color", use "native.pad"
local declare = use "native.declare"

local WHITE, SHADE = 0xFFFFFFFF, 0x000000B0
local OPTION_FIELDS = strict.set("name default min max choices")

local hs = {
  state = {},
  kind = kinds.new,
  routine = routine.describe,
  objects = routine.objects,
  declare = declare.routine,
  names = declare.names,
  lookup = declare.lookup,
  player = declare.player,
  map = declare.map,
  harm = declare.harm,
  test = routine.test,
  show = routine.show,
  gap = routine.gap,
  effect = routine.effect,
  on_ppu_read = use("native.video").on_read,
  on_ppu_write = use("native.video").on_write,
  call = use("native.scratch").call,
  contacts = host.contacts,
  tests = host.tests,
  on_exec = hooks.on_exec,
  on_read = hooks.on_read,
  on_write = hooks.on_write,
  on_return = hooks.on_return,
  on = hooks.on,
  set_registers = memory.set_registers,
  address = memory.address,
  byte = memory.byte,
  bytes = host.bytes,
  prg_offset = host.prg_offset,
  frame = host.frame,
  cycle = host.cycle,
  game = host.game,
  ppu_registers = host.ppu,
  save_state = host.save_state,
  load_state = host.load_state,
}
for name, space in pairs(memory.spaces) do
  hs[name] = space
end

function hs.on_frame(callback) return hooks.on("frame", callback) end
function hs.registers() return memory.new_cpu(host.registers()) end
function hs.word(low, high) return memory.byte(low) | (high and memory.byte(high) or memory.byte(low, 1)) << 8 end
function hs.signed(value, bits)
  local half = 1 << (bits or 8) - 1
  return (value + half) % (2 * half) - half
end

function hs.terrain(spec) use("native.terrain").declare(spec) end
function hs.camera(position) kinds.camera = position end
function hs.delay(uploads) routine.delay = uploads end
function hs.lagged() return (host.lag()) end
function hs.pause() host.pause(true) end
function hs.resume() host.pause(false) end
function hs.exit(status) host.exit(status) end
function hs.reset() host.reset(false) end
function hs.buttons(player) return pad.get((player or 1) - 1, pad.LOWER_CASE) end

function hs.set_buttons(buttons, player)
  strict.fields(buttons, strict.set(table.concat(pad.LOWER_CASE, " ")), "hs.set_buttons")
  pad.set((player or 1) - 1, pad.LOWER_CASE, buttons)
end

function hs.hurt()
  local is_hurt = host.is_hurt()
  if is_hurt == nil then
    error("hs.hurt: nothing says what hurts the player; give --profile, or a routine whose effect is \"hurts\"", 2)
  end
  return is_hurt
end

hs.why, hs.harms, hs.probe = host.why, host.harms, host.probe

function hs.mouse()
  local x, y, left, right = host.mouse()
  return { x = x, y = y, left = left, right = right }
end

function hs.sprite_zero(sprite_kind, background_kind, wanted)
  local name = host.intern("sprite_zero")
  return hooks.on("frame", function()
    local ppu, a = host.ppu(), sprite_kind:sprite(0)
    if not ppu.hit_x or wanted and not wanted() then return end
    local b = background_kind:point { x = ppu.hit_x, y = ppu.hit_y }
    host.test(a, b, name, 0, true, true, nil)
  end)
end

function hs.option(spec)
  strict.fields(spec, OPTION_FIELDS, "hs.option")
  local default = spec.default
  if default == nil then default = spec.choices and spec.choices[1] or spec.min or false end
  host.declare_option(spec.name, default, spec.min or 0, spec.max or 255, spec.choices or {})
  return function() return host.option(spec.name) end
end

function hs.text(x, y, text, foreground, background)
  host.draw_text(x, y, tostring(text), color.parse(foreground, WHITE), color.parse(background, SHADE))
end

function hs.draw_box(x, y, w, h, outline, fill)
  host.draw(0, x, y, w, h, color.parse(outline, WHITE), color.parse(fill, 0))
end

function hs.draw_line(x, y, x2, y2, line_color) host.draw(3, x, y, x2, y2, color.parse(line_color, WHITE), 0) end
function hs.draw_pixel(x, y, pixel_color) host.draw(2, x, y, 0, 0, color.parse(pixel_color, WHITE), 0) end

return strict.library(hs, "hitscope")
