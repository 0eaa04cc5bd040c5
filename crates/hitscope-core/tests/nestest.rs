//! nestest against its published log.

use std::path::PathBuf;

use hitscope_core::{Console, PowerOn, Registers, Rom};

#[test]
#[ignore = "needs the staged corpus"]
fn registers_and_cycles_match_the_log_line_by_line() {
    let corpus = std::env::var_os("HITSCOPE_CORPUS").map_or_else(
        || std::env::home_dir().unwrap_or_default().join(".cache/hitscope/corpus"),
        PathBuf::from,
    );
    let folder = corpus.join("christopherpow/nes-test-roms/other");
    let log = std::fs::read_to_string(folder.join("nestest.log")).expect("the corpus is not staged");
    let mut console = Console::new(
        &Rom::parse(&std::fs::read(folder.join("nestest.nes")).unwrap()).unwrap(),
        PowerOn::default(),
    );
    console.set_registers(Registers {
        pc: 0xC000,
        ..console.registers()
    });
    for line in log.lines() {
        let Registers { pc, a, x, y, s, p } = console.registers();
        let ours = format!(
            "{pc:04X} A:{a:02X} X:{x:02X} Y:{y:02X} P:{:02X} SP:{s:02X} CYC:{}",
            p.bits(),
            console.cycle()
        );
        assert_eq!(
            ours,
            format!(
                "{} {} {}",
                &line[..4],
                &line[48..73],
                &line[line.find("CYC").unwrap()..]
            )
        );
        console.step();
    }
    assert_eq!(log.lines().count(), 8991);
}
