//! What the first release offered and later ones have replaced still works.
#![allow(deprecated)]

mod common;

use hitscope_core::Memory;
use hitscope_runtime::debugger::{Change, RamSearch, listing};

#[test]
fn an_edit_through_the_host_survives_going_back() {
    let mut session = common::demo();
    session.keep_history();
    common::run(&mut session, 10);
    session.host_mut().console.write(Memory::Ram, 0x7F0, 0x42);
    session.note_edit();
    common::run(&mut session, 10);
    session.seek(5, drop);
    session.seek(15, drop);
    assert_eq!(session.host().console.peek(0x7F0), 0x42);
}

#[test]
fn the_ram_search_and_the_listing_answer() {
    let mut session = common::demo();
    let mut search = RamSearch::default();
    search.restart(&session.host().console);
    session.host_mut().console.write(Memory::Ram, 0x7F0, 0x42);
    search.keep(&session.host().console, Change::Greater);
    assert_eq!(search.candidates, [(0x7F0, 0x42)]);

    let address = session.game().symbols.cpu_address("test_damage").unwrap();
    let lines = listing(&session.host(), address, None);
    assert!(lines.iter().any(|line| line.label.as_deref() == Some("test_damage")));
}
