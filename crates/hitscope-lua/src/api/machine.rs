//! Memory, registers, hooks, input and savestates.

use base64::prelude::{BASE64_STANDARD, Engine};
use hitscope_core::{Buttons, Cheat, Memory, PrgOffset, Registers, Status, WIDTH, Watch};
use hitscope_formats::{Change, Location};
use hitscope_session::{Event, Host};
use mlua::{Function, LuaString, Table, Value, Variadic};

use super::{Primitives, fail, suggestion};
use crate::context::Context;
use crate::hooks::Trigger;

pub(super) const MOST_BYTES: i64 = 16;
/// `hs.address` adds this to an offset in PRG ROM, so that it cannot be taken for a CPU address.
pub(super) const PRG_MARK: i64 = 0x1000_0000;
const MOST_HOOKS: usize = 70_000;
/// A hook that loads a state from before itself would otherwise keep the frame from ever ending.
const MOST_JUMPS_PER_FRAME: u32 = 1000;

fn memory(index: usize) -> Memory {
    Memory::ALL[index % Memory::ALL.len()].0
}

fn event_named(name: &str) -> Option<Event> {
    Some(match name {
        "frame_start" => Event::FrameStart,
        "frame" => Event::FrameEnd,
        "paint" => Event::Paint,
        "nmi" => Event::Nmi,
        "irq" => Event::Irq,
        "reset" => Event::Reset,
        "state_loaded" => Event::StateLoaded,
        "state_saved" => Event::StateSaved,
        "contact" => Event::Contact,
        "drag" => Event::Drag,
        "exit" => Event::Exit,
        _ => return None,
    })
}

fn change(host: &mut Host, change: Change) -> mlua::Result<()> {
    host.change(change).or_else(fail)
}

fn find_label(host: &Host, name: &str) -> mlua::Result<Location> {
    match host.symbols.find(name) {
        Some(location) => Ok(location),
        None if host.symbols.names().next().is_none() => {
            fail(format!("`{name}` is no label: no symbol file beside the ROM holds any"))
        }
        None => fail(format!(
            "`{name}` is no label{}",
            suggestion(name, host.symbols.names())
        )),
    }
}

fn without_prg_mark(address: i64) -> i64 {
    if address >= PRG_MARK {
        address - PRG_MARK
    } else {
        address
    }
}

fn location_of(address: i64) -> Location {
    if address >= PRG_MARK {
        Location::Prg(PrgOffset(without_prg_mark(address) as u32))
    } else {
        Location::Cpu(address as u16)
    }
}

fn locate(host: &Host, at: Value) -> mlua::Result<Location> {
    match at {
        Value::Integer(address) => Ok(location_of(address)),
        Value::Number(address) => Ok(location_of(address as i64)),
        Value::String(name) => find_label(host, &name.to_str()?),
        Value::Table(at) => Ok(Location::Prg(PrgOffset(without_prg_mark(at.get("prg")?) as u32))),
        other => fail(format!(
            "an address is a number, a label or {{ prg = offset }}, not {}",
            other.type_name()
        )),
    }
}

fn byte_at(host: &Host, location: Location, offset: u16) -> u8 {
    match location {
        Location::Cpu(address) => host.console.peek(address.wrapping_add(offset)),
        Location::Prg(start) => host
            .console
            .read(Memory::PrgRom, start.0 as usize + usize::from(offset))
            .unwrap_or(0),
    }
}

/// A system keeps only a status's low byte, which must not turn a failure into a success.
fn exit_status(status: &Value) -> u8 {
    let number = match *status {
        Value::Boolean(succeeded) => i64::from(!succeeded),
        Value::Integer(number) => number,
        Value::Number(number) => number as i64,
        _ => 0,
    };
    if number == 0 { 0 } else { (number as u8).max(1) }
}

fn count_jump(host: &mut Context) -> mlua::Result<()> {
    host.ledger.jumps_this_frame += 1;
    if host.ledger.jumps_this_frame > MOST_JUMPS_PER_FRAME {
        fail("the script keeps loading states or resetting, so the frame cannot end")
    } else {
        Ok(())
    }
}

pub(super) fn add(api: &Primitives, script: usize) -> mlua::Result<()> {
    add_memory(api)?;
    add_hooks(api, script)?;
    add_control(api)?;
    add_facts(api)
}

fn add_memory(api: &Primitives) -> mlua::Result<()> {
    api.table.set(
        "memories",
        api.lua
            .create_table_from(Memory::ALL.iter().enumerate().map(|(index, (_, name))| (*name, index)))?,
    )?;
    api.table.set("PRG_MARK", PRG_MARK)?;
    api.add("peek", |_, host, address: f64| {
        Ok(byte_at(host, location_of(address as i64), 0))
    })?;
    api.add("index_ram", |_, host, (_, at): (Value, Value)| {
        Ok(byte_at(host, locate(host, at)?, 0))
    })?;
    api.add("bytes", |_, host, (at, count): (Value, i64)| {
        let location = locate(host, at)?;
        match count {
            1..=MOST_BYTES => Ok((0..count as u16)
                .map(|offset| byte_at(host, location, offset))
                .collect::<Variadic<_>>()),
            _ => fail(format!("hs.bytes reads 1 to {MOST_BYTES} bytes")),
        }
    })?;
    api.add("read", |_, host, (index, address): (usize, f64)| {
        Ok(host.console.read(memory(index), address as i64 as usize))
    })?;
    api.add("write", |_, host, (index, address, value): (usize, f64, f64)| {
        change(
            host,
            Change::Write {
                memory: memory(index),
                address: address as i64 as usize,
                value: value as i64 as u8,
            },
        )
    })?;
    api.add("write_bus", |_, host, (address, value): (f64, f64)| {
        change(
            host,
            Change::BusWrite {
                address: address as i64 as u16,
                value: value as i64 as u8,
            },
        )
    })?;
    api.add("size", |_, host, index: usize| {
        Ok(host.console.memory_size(memory(index)))
    })?;
    api.add("mnemonic", |_, host, address: u16| {
        Ok(format!("{:?}", host.console.instruction_at(address).mnemonic))
    })?;
    api.add("disassemble", |_, host, address: u16| {
        let instruction = host.console.instruction_at(address);
        Ok((instruction.text(None), instruction.size))
    })?;
    api.add("prg_offset", |_, host, address: f64| {
        Ok(host.console.prg_offset(address as i64 as u16).map(|offset| offset.0))
    })?;
    api.add("label", |_, host, name: String| match find_label(host, &name)? {
        Location::Cpu(address) => Ok((u32::from(address), false)),
        Location::Prg(offset) => Ok((offset.0, true)),
    })?;
    api.add("registers", |_, host, ()| {
        let Registers { pc, a, x, y, s, p } = host.console.registers();
        Ok((pc, a, x, y, s, p.bits()))
    })?;
    api.add(
        "set_registers",
        |_, host, (pc, a, x, y, s, p): (i64, i64, i64, i64, i64, i64)| {
            let p = Status::from_bits_retain(p as u8);
            let registers = Registers {
                pc: pc as u16,
                a: a as u8,
                x: x as u8,
                y: y as u8,
                s: s as u8,
                p,
            };
            change(host, Change::Registers(registers))
        },
    )
}

fn add_hooks(api: &Primitives, script: usize) -> mlua::Result<()> {
    let add = move |host: &mut Context, trigger, function, origin| match host.ledger.hooks.list.len() {
        MOST_HOOKS.. => fail(format!(
            "the script has set {MOST_HOOKS} hooks; is it adding some on every frame?"
        )),
        _ => Ok(host.ledger.hooks.add(script, trigger, function, origin)),
    };
    api.add(
        "on_memory",
        move |_,
              host,
              (watch, in_prg, first, last, function, origin): (u8, bool, u32, u32, Function, Option<String>)| {
            let watch = Watch::from_bits_truncate(watch);
            if !in_prg && first > 0xFFFF {
                return fail(format!(
                    "${first:X} is no CPU address; for an offset in the ROM write {{ prg = 0x{first:X} }}"
                ));
            }
            add(
                host,
                if in_prg {
                    Trigger::Prg(watch, first..=last)
                } else {
                    Trigger::Cpu(watch, first..=last)
                },
                function,
                origin,
            )
        },
    )?;
    api.add("on_return", move |_, host, (level, function): (u8, Function)| {
        add(host, Trigger::Return(level), function, None)
    })?;
    api.add("on_cycle", move |_, host, (cycle, function): (u64, Function)| {
        add(host, Trigger::Cycle(cycle), function, None)
    })?;
    api.add("on_steps", move |_, host, (count, function): (u64, Function)| {
        add(host, Trigger::Steps(count), function, None)
    })?;
    api.add(
        "on_event",
        move |_, host, (name, function): (String, Function)| match event_named(&name) {
            Some(event) => add(host, Trigger::Event(event), function, None),
            None => fail(format!("`{name}` is no event")),
        },
    )?;
    api.add("remove_hook", move |_, host, id: u64| {
        host.ledger.hooks.remove(|hook| hook.id == id && hook.script == script);
        Ok(())
    })
}

fn add_control(api: &Primitives) -> mlua::Result<()> {
    api.add("buttons", |_, host, pad: usize| {
        Ok(host.console.input().pads[pad & 3].bits())
    })?;
    api.add("force_buttons", |_, host, (pad, held, released): (usize, u8, u8)| {
        host.force_buttons(
            pad & 3,
            Buttons::from_bits_retain(held),
            Buttons::from_bits_retain(released),
        );
        Ok(())
    })?;
    api.add("zapper", |_, host, ()| {
        let zapper = host.console.input().zapper;
        Ok((zapper.x, zapper.y, zapper.trigger))
    })?;
    api.add("mouse", |_, host, ()| {
        Ok((
            host.mouse.x,
            host.mouse.y,
            host.mouse.buttons[0],
            host.mouse.buttons[1],
            host.mouse.buttons[2],
        ))
    })?;
    api.add("keys", |_, host, ()| Ok(host.keys.iter().cloned().collect::<Vec<_>>()))?;
    api.add("pause", |_, host, paused: bool| Ok(host.wants_pause.replace(paused)))?;
    api.add("exit", |_, host, status: Value| {
        host.exit_status = Some(exit_status(&status));
        Ok(())
    })?;
    api.add("reset", |_, host, power: bool| {
        count_jump(host)?;
        change(host, if power { Change::Power } else { Change::Reset })
    })?;
    api.add("set_cheats", |_, host, codes: Vec<String>| {
        let cheats: Result<Vec<Cheat>, _> = codes.iter().map(|code| code.parse()).collect();
        change(host, Change::Cheats(cheats.or_else(fail)?))
    })?;
    api.add("save_state", |lua, host, ()| {
        lua.create_string(host.console.snapshot().to_bytes())
    })?;
    api.add("load_state", |_, host, bytes: LuaString| {
        count_jump(host)?;
        change(host, Change::state(bytes.as_bytes().to_vec()))?;
        host.ledger.hooks.forget_calls();
        Ok(())
    })
}

fn add_facts(api: &Primitives) -> mlua::Result<()> {
    api.add("frame", |_, host, ()| Ok(host.console.frame()))?;
    api.add("accessed_ppu_address", |_, host, ()| {
        Ok(host.console.accessed_ppu_address())
    })?;
    api.add("uploads", |_, host, ()| Ok(host.console.sprite_uploads()))?;
    api.add("cycle", |_, host, ()| Ok(host.console.cycle()))?;
    api.add("lag", |_, host, ()| {
        Ok((host.console.lagged(), host.console.lag_frames()))
    })?;
    api.add("pad_count", |_, host, ()| Ok(host.console.ports().pad_count()))?;
    api.add("game", |lua, host, ()| {
        let game = lua.create_table()?;
        let rom = host.console.rom();
        game.set("name", host.game.name.as_str())?;
        game.set("md5", hex::encode(host.game.md5))?;
        game.set("md5_base64", BASE64_STANDARD.encode(host.game.md5))?;
        game.set("sha1", hex::encode(host.game.sha1))?;
        game.set("crc32", rom.crc32)?;
        game.set("mapper", rom.mapper)?;
        game.set("battery", rom.battery)?;
        game.set("region", host.console.region().name())?;
        game.set("header", lua.create_string(rom.header)?)?;
        Ok(game)
    })?;
    api.add("ppu", |lua, host, ()| -> mlua::Result<Table> {
        let ppu = host.console.ppu_registers();
        let bytes = [
            ("control", ppu.control),
            ("mask", ppu.mask),
            ("status", ppu.status),
            ("oam_address", ppu.oam_address),
            ("fine_x", ppu.fine_x),
        ];
        let hit = ppu
            .sprite_zero_hit
            .into_iter()
            .flat_map(|(x, y)| [("hit_x", x), ("hit_y", y)]);
        let words = [("line", ppu.line), ("dot", ppu.dot), ("v", ppu.v), ("t", ppu.t)];
        lua.create_table_from(
            bytes
                .into_iter()
                .chain(hit)
                .map(|(name, byte)| (name, byte.into()))
                .chain(words),
        )
    })?;
    api.add("channel", |_, host, index: usize| {
        let channel = host.console.sound_channels()[index % 5];
        Ok((
            channel.period,
            channel.volume,
            channel.length,
            channel.mode,
            channel.sample.0,
            channel.sample.1,
        ))
    })?;
    api.add("color", |_, host, index: i64| {
        Ok(u32::from_be_bytes(host.palette.color(index as u8, 0)))
    })?;
    api.add("pixel", |_, host, (x, y): (f64, f64)| {
        let picture = host.console.picture();
        let at = y.min(240.0) as usize * WIDTH + x as usize % WIDTH;
        let index = picture
            .indices
            .get(at)
            .filter(|_| (0.0..256.0).contains(&x) && y >= 0.0);
        Ok(index.map_or((0, 0), |&index| {
            (
                u32::from_be_bytes(host.palette.color(index, picture.emphasis[at])),
                index,
            )
        }))
    })?;
    api.add("screen", |lua, host, ()| {
        lua.create_string(host.palette.paint(host.console.picture()).pixels.as_flattened())
    })?;
    api.add("screenshot", |lua, host, ()| {
        lua.create_string(host.palette.paint(host.console.picture()).to_png())
    })
}
