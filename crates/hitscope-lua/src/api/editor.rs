//! The take and the input editor. Scripts only ask for changes, which the session's owner makes after their turn.

use hitscope_core::Buttons;
use hitscope_formats::{MOST_FRAMES, Marker, MovieFrame, RowEdit};
use hitscope_session::Host;
use mlua::Variadic;

use super::{Primitives, fail};

const MOST_WAITING_EDITS: usize = 200_000;
const MOST_ROWS_AT_ONCE: u64 = 100_000;

fn ask_for(host: &mut Host, edit: RowEdit) -> mlua::Result<()> {
    match &mut host.editor {
        Some(editor) if editor.edits.len() >= MOST_WAITING_EDITS => fail("the script asks for too many edits at once"),
        Some(editor) => {
            editor.edits.push(edit);
            Ok(())
        }
        None => Ok(()),
    }
}

/// The take's markers, with those that scripts have asked for since.
fn markers(host: &Host) -> Vec<Marker> {
    let mut markers = host.take().markers.clone();
    for edit in host.editor.iter().flat_map(|editor| &editor.edits) {
        edit.apply_to_markers(&mut markers);
    }
    markers
}

fn edit_rows(host: &mut Host, sort: &str, at: u64, count: u64, pad: usize, bits: u8) -> mlua::Result<()> {
    if count > MOST_ROWS_AT_ONCE || at >= MOST_FRAMES as u64 || pad >= 4 {
        return fail(format!(
            "an edit is of one of four pads, within a take, and of at most {MOST_ROWS_AT_ONCE} rows"
        ));
    }
    let rows = at..at + count;
    let blank = || vec![MovieFrame::default(); count as usize];
    let buttons = Buttons::from_bits_retain(bits);
    let edit = match sort {
        "insert" => RowEdit::Insert { at, rows: blank() },
        "clear" => RowEdit::Replace { at, rows: blank() },
        "delete" => RowEdit::Delete(rows),
        "restart" => RowEdit::Restart {
            at,
            reset: bits & 1 != 0,
            power: bits & 2 != 0,
        },
        _ => RowEdit::Paint {
            rows,
            pad,
            buttons,
            is_down: sort == "press",
            continues: false,
        },
    };
    ask_for(host, edit)
}

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("editor_is_open", |_, host, ()| Ok(host.editor.is_some()))?;
    api.add("editor_selection", |_, host, ()| {
        let rows = host.editor.as_ref().map_or(0..0, |editor| editor.selection.clone());
        Ok((rows.start, rows.end))
    })?;
    // The console's own buttons and then each pad, or nothing outside the take.
    api.add("input_at", |_, host, frame: i64| {
        let mut numbers = Variadic::new();
        if let Some(row) = usize::try_from(frame)
            .ok()
            .and_then(|frame| host.take().frames.get(frame))
        {
            numbers.push(u8::from(row.reset) | u8::from(row.power) << 1);
            numbers.extend(row.input.pads.map(|pad| pad.bits()));
        }
        Ok(numbers)
    })?;
    api.add("lag_at", |_, host, frame: i64| {
        let summary = host
            .editor
            .as_ref()
            .and_then(|editor| editor.timeline.summary(frame as u64));
        Ok(summary.map(|summary| summary.lag))
    })?;
    api.add("markers", |lua, host, ()| {
        let list = lua.create_table()?;
        for marker in markers(host) {
            let entry = lua.create_table_from([("frame", marker.frame)])?;
            entry.set("note", marker.note)?;
            list.push(entry)?;
        }
        Ok(list)
    })?;
    api.add("set_marker", |_, host, (frame, note): (i64, Option<String>)| {
        let frame = frame.clamp(0, MOST_FRAMES as i64 - 1) as u64;
        match note {
            Some(note) => ask_for(
                host,
                RowEdit::SetMarker(Marker {
                    frame,
                    note,
                    fixed: false,
                }),
            ),
            None => ask_for(host, RowEdit::RemoveMarker(frame)),
        }
    })?;
    api.add(
        "edit_rows",
        |_, host, (sort, at, count, pad, bits): (String, u64, u64, usize, u8)| {
            edit_rows(host, &sort, at, count, pad, bits)
        },
    )?;
    api.add("seek", |_, host, frame: i64| {
        if let Some(editor) = &mut host.editor {
            editor.destination = Some(frame.max(0) as u64);
        }
        Ok(())
    })
}
