//! The core as a library: runs a ROM for ten seconds, and counts the writes to the sprite page.
//!
//!     cargo run -p hitscope-core --example frames -- roms-test/lab/lab.nes

use hitscope_core::{Console, PowerOn, Rom, Stop, Watch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give a ROM")?;
    let mut console = Console::new(&Rom::parse(&std::fs::read(path)?)?, PowerOn::default());
    console.watch(0x200..=0x2FF, Watch::WRITE);
    let mut writes = 0;
    while console.frame() < 600 {
        if console.run().contains(Stop::ACCESS) {
            writes += console.accesses().len();
        }
    }
    println!("{writes} writes in {} cycles", console.cycle());
    Ok(())
}
