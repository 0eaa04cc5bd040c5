//! The input editor's keys.

use egui::{Event, InputState, Key, Modifiers};

use super::selection::Operation;

const PAGE_ROWS: i64 = 30;

pub enum Stroke {
    Rows { by: i64, extends: bool },
    Columns(isize),
    Do(Operation),
    Leave,
}

fn of_key(key: Key, modifiers: Modifiers) -> Option<Stroke> {
    let rows = |by| Stroke::Rows {
        by,
        extends: modifiers.shift,
    };
    Some(match key {
        Key::ArrowUp => rows(-1),
        Key::ArrowDown => rows(1),
        Key::PageUp => rows(-PAGE_ROWS),
        Key::PageDown => rows(PAGE_ROWS),
        Key::Home => rows(i64::MIN),
        Key::End => rows(i64::MAX),
        Key::ArrowLeft => Stroke::Columns(-1),
        Key::ArrowRight => Stroke::Columns(1),
        Key::Enter => Stroke::Do(Operation::Flip),
        Key::Insert => Stroke::Do(Operation::Insert),
        Key::Delete => Stroke::Do(Operation::Delete),
        Key::Backspace => Stroke::Do(Operation::Clear),
        Key::J => Stroke::Do(Operation::Show),
        Key::M => Stroke::Do(Operation::Mark),
        Key::W => Stroke::Do(Operation::Window),
        Key::Escape => Stroke::Leave,
        _ => return None,
    })
}

fn of_event(event: &Event) -> Option<Stroke> {
    match event {
        &Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } => of_key(key, modifiers),
        Event::Copy => Some(Stroke::Do(Operation::Copy)),
        Event::Cut => Some(Stroke::Do(Operation::Cut)),
        Event::Paste(text) => Some(Stroke::Do(Operation::Paste(text.clone()))),
        _ => None,
    }
}

pub fn take_strokes(input: &mut InputState) -> Vec<Stroke> {
    let strokes = input.events.iter().filter_map(of_event).collect();
    input.events.retain(|event| of_event(event).is_none());
    strokes
}
