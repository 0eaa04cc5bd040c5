//! Other emulators' commands for the disk drive, as edits of a take.

use crate::{Change, Edit, Moment, Take};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DiskCommand {
    /// FCEUX's: take the disk out or put the chosen side in, and choose the next side while it is out.
    Toggle,
    ChooseNext,
    /// BizHawk's.
    Eject,
    Insert(u8),
}

/// Each command is with the frame before which it is given, in order.
pub(super) fn add_changes(take: &mut Take, commands: &[(u64, DiskCommand)], sides: usize) {
    let mut chosen = 0;
    let mut in_drive = Some(0);
    for &(frame, command) in commands {
        let before = in_drive;
        match command {
            DiskCommand::Toggle => in_drive = in_drive.xor(Some(chosen)),
            DiskCommand::ChooseNext if in_drive.is_none() => chosen = (chosen + 1) % sides.max(1) as u8,
            DiskCommand::ChooseNext => {}
            DiskCommand::Eject => in_drive = None,
            DiskCommand::Insert(side) => in_drive = Some(side),
        }
        if in_drive != before {
            take.edits.push(Edit {
                frame,
                moment: Moment::Before,
                change: Change::Disk(in_drive),
                by_script: false,
            });
        }
    }
    take.edits
        .sort_by_key(|edit| (edit.frame, edit.moment != Moment::Before));
}
