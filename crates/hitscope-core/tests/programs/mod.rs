//! Random programs, each kind aimed at some of the core's shortcuts.

use hitscope_core::{Instruction, Mnemonic, Mode};

use crate::common::{Dice, ORIGIN, store};

pub type Program = fn(&mut Dice) -> Vec<u8>;

const JMP: u8 = 0x4C;
const JSR: u8 = 0x20;
const RTS: u8 = 0x60;

/// Writes random values to registers at random dots, keeps what it reads back, and sometimes waits as games do.
pub fn registers(dice: &mut Dice) -> Vec<u8> {
    let mut code = [store(0x2001, 0x1E), store(0x4015, 0x1F)].concat();
    let calm = dice.below(2) == 0;
    while code.len() < 900 {
        match dice.below(14) {
            0 | 1 => code.extend(store(0x2000 + dice.below(8) as u16, dice.byte())),
            2 => code.extend(store(0x2001, dice.byte() | if dice.below(4) > 0 { 0x18 } else { 0 })),
            3 => code.extend(store(0x4000 + dice.below(0x18) as u16, dice.byte())),
            4 | 5 => code.extend(store(
                [0x5100, 0x5200, 0x7EF0, 0x8000, 0x9000, 0xA000, 0xC000, 0xE000, 0xF000][dice.below(9)]
                    + dice.below(16) as u16,
                dice.byte(),
            )),
            6 => code.extend([0xAD, [2, 2, 4, 7][dice.below(4)], 0x20, 0x8D, dice.byte(), 0x03]),
            7 => code.extend([0xAD, 0x15, 0x40, 0x85, dice.byte() & 0x7F, 0x58]),
            8 => code.extend(store(0x4014, 2)),
            9 => code.extend([0xA9, 0xE0, 0x2C, 0x02, 0x20, 0xF0, 0xFB]), // Until any flag of $2002 is set.
            // Sets an MMC3's line counter going.
            10 => code.extend(
                [
                    store(0xC000, dice.byte() >> dice.below(6)),
                    store(0xC001, 0),
                    store(0xE001, 0),
                ]
                .concat(),
            ),
            _ => code.extend([
                0xA0,
                1 + dice.below(if calm { 6 } else { 1 }) as u8,
                0xA2,
                dice.byte(),
                0xCA,
                0xD0,
                0xFD,
                0x88,
                0xD0,
                0xF8,
            ]),
        }
    }
    code.push(0x4C);
    code.extend(ORIGIN.to_le_bytes());
    code
}

/// Sets up the picture in vertical blank and then leaves it alone, as most games do.
pub fn calm_frames(dice: &mut Dice) -> Vec<u8> {
    let mut code = Vec::new();
    for _ in 0..10 {
        // Until vertical blank.
        code.extend([0x2C, 0x02, 0x20, 0x10, 0xFB]);
        code.extend(store(0x4014, 2));
        code.extend(store(0x2000, dice.byte() & 0x7F));
        code.extend(store(0x2005, dice.byte()));
        code.extend(store(0x2005, dice.byte()));
        let layers = [0x18, 0x18, 0x10, 0x08][dice.below(4)];
        code.extend(store(0x2001, dice.byte() & 0xE7 | layers));
        code.extend(store(0x8000 + dice.below(0x8000) as u16, dice.byte()));
    }
    code.push(JMP);
    code.extend(ORIGIN.to_le_bytes());
    code
}

/// Every opcode, on RAM, ROM, registers and open bus. Parts of it are copied to RAM and run there.
pub fn opcodes(dice: &mut Dice) -> Vec<u8> {
    let mut code = [store(0x2000, 0x80), store(0x2001, 0x1E), store(0xA001, 0x80)].concat();
    while code.len() < 3000 {
        let here = ORIGIN + code.len() as u16;
        match dice.below(40) {
            0 => code.extend(call_in_ram(dice)),
            1 => {
                code.push(JMP);
                code.extend((here + 3).to_le_bytes());
            }
            2 => {
                let [low, high] = (here + 13).to_le_bytes();
                code.extend(store(0x06FF, low));
                code.extend(store(0x0600, high));
                code.extend([0x6C, 0xFF, 0x06]);
            }
            3..8 => {
                let skipped = instruction(dice);
                let branch = dice.byte() & 0xE0 | 0x10;
                code.extend([branch, skipped.len() as u8]);
                code.extend(skipped);
            }
            _ => code.extend(instruction(dice)),
        }
    }
    code.push(JMP);
    code.extend(ORIGIN.to_le_bytes());
    code
}

fn call_in_ram(dice: &mut Dice) -> Vec<u8> {
    let address: u16 = [0x00E0, 0x0500, 0x07FE, 0x0D00][dice.below(4)];
    let mut routine = vec![0x69, dice.byte(), 0xAE, dice.byte(), 0x03];
    routine.push(RTS);
    let mut code = Vec::new();
    for (at, byte) in (address..).zip(routine) {
        code.extend(store(at, byte));
    }
    code.push(JSR);
    code.extend(address.to_le_bytes());
    code
}

/// Any instruction after which the next one runs.
fn instruction(dice: &mut Dice) -> Vec<u8> {
    use Mnemonic::{Brk, Jam, Jmp, Jsr, Rti, Rts};
    let page = [0, 1, 3, 7, 0x1F, 0x3F, 0x5F, 0x60, 0x7F, 0x80, 0xFF, 3, 4, 4][dice.below(14)];
    let bytes = [dice.byte(), dice.byte(), page];
    let decoded = Instruction::decode(0, |at| bytes[usize::from(at)]);
    if decoded.mode == Mode::Relative || matches!(decoded.mnemonic, Brk | Jam | Jmp | Jsr | Rti | Rts) {
        return instruction(dice);
    }
    bytes[..usize::from(decoded.size)].to_vec()
}
