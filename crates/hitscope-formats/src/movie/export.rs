//! Writing a take as a movie, but only if the movie is the same play.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hitscope_core::{Console, Memory, Outputs, Ports, Region};

use super::{bk2, fm2};
use crate::files::has_extension;
use crate::take::stored::{CONTAINER, TakeFile};
use crate::{Branch, Change, Edit, Game, Moment, Sort, Take};

const ADVICE: &str = "save it as a .take file, which holds everything";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MovieFormat {
    Fm2,
    Bk2,
    /// hitscope's own.
    Take,
}

impl MovieFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Fm2 => "fm2",
            Self::Bk2 => "bk2",
            Self::Take => "take",
        }
    }

    pub fn sort(self) -> Sort {
        match self {
            Self::Fm2 | Self::Bk2 => Sort::Movie,
            Self::Take => Sort::Take,
        }
    }

    /// The format that a file's name asks for. A name that asks for none gets FM2.
    pub fn of_path(path: &Path) -> Self {
        let named = [Self::Bk2, Self::Take]
            .into_iter()
            .find(|format| has_extension(path, format.extension()));
        named.unwrap_or(Self::Fm2)
    }

    /// Fails, and says why, if the format cannot hold the play. A take with edits is replayed to find that out, and
    /// `each_frame` is called as that goes on.
    pub fn export(
        self,
        take: &Take,
        branches: &[Branch],
        game: &Game,
        each_frame: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<u8>> {
        if self == Self::Take {
            let file = TakeFile {
                rom_crc32: game.rom.crc32,
                take: take.clone(),
                branches: branches.to_vec(),
            };
            return Ok(CONTAINER.pack(&file));
        }
        let format = self.extension().to_uppercase();
        let first_frame = take.start.frame();
        ensure!(
            take.start.state.is_none(),
            "{format} cannot hold this play, which starts from a state at frame {first_frame}; {ADVICE}"
        );
        let region = take.start.power_on.region.unwrap_or(game.rom.region);
        ensure!(
            self != Self::Fm2 || region != Region::Dendy,
            "FM2 cannot hold this play, which has the Dendy's timing; {ADVICE}"
        );
        ensure!(
            self != Self::Bk2 || take.start.power_on.ports != Ports::Microphone,
            "BK2 cannot hold this play, which uses the microphone; {ADVICE}"
        );
        ensure!(
            !game.rom.has_own_bios(),
            "{format} cannot hold this play, which ran on hitscope's own BIOS and not on disksys.rom; {ADVICE}"
        );
        let plain = without_edits(take);
        if let Some(edit) = first_edit_that_matters(take, &plain, game, each_frame)? {
            let maker = if edit.by_script { " by a script" } else { "" };
            let what = edit.change.noun();
            let frame = edit.frame;
            bail!("{format} cannot hold this play, which has {what}{maker} in frame {frame}; {ADVICE}");
        }
        match self {
            Self::Bk2 => bk2::write(&plain, game),
            _ => Ok(fm2::write(&plain, game).into_bytes()),
        }
    }
}

/// The nearest that input alone comes to the take.
fn without_edits(take: &Take) -> Take {
    let mut plain = Take {
        edits: Vec::new(),
        ..take.clone()
    };
    for edit in &take.edits {
        let next_to_begin = edit.frame + u64::from(edit.moment != Moment::Before);
        match edit.change {
            Change::Input(input) if edit.frame < take.end() => plain.row_mut(edit.frame).input = input,
            Change::Reset if next_to_begin < take.end() => plain.row_mut(next_to_begin).reset = true,
            Change::Power if next_to_begin < take.end() => plain.row_mut(next_to_begin).power = true,
            Change::Ports(ports) => plain.start.power_on.ports = ports,
            _ => {}
        }
    }
    plain
}

/// Plays both takes side by side. Returns the last edit before they part, if they do.
fn first_edit_that_matters<'a>(
    take: &'a Take,
    plain: &Take,
    game: &Game,
    each_frame: &dyn Fn() -> Result<()>,
) -> Result<Option<&'a Edit>> {
    if take.edits.is_empty() {
        return Ok(None);
    }
    let mut edited = take.start.console(&game.rom)?;
    let mut unedited = plain.start.console(&game.rom)?;
    edited.set_outputs(Outputs::NONE);
    unedited.set_outputs(Outputs::NONE);
    for frame in 0..take.end() {
        take.run_frame(&mut edited).with_context(|| format!("frame {frame}"))?;
        plain.run_frame(&mut unedited)?;
        each_frame()?;
        let is_last = frame + 1 == take.end();
        let looks_same = edited.chip(Memory::Oam) == unedited.chip(Memory::Oam) || edited.sprite_uploads() < 2;
        let runs_same = edited.cycle() == unedited.cycle() && edited.registers().pc == unedited.registers().pc;
        // A reset between two frames is made a moment earlier than one in the input.
        let is_resetting = plain.input(frame + 1).restarts();
        let has_parted = !(looks_same && runs_same || is_resetting);
        if has_parted || is_last && !ends_with_same_ram(take, &edited, &unedited) {
            let made_so_far = &take.edits[..take.first_edit_from(frame + 1)];
            return Ok(made_so_far.last().or(take.edits.first()));
        }
    }
    Ok(None)
}

/// A byte that was set before the game started, and that the game has left alone, does not count.
fn ends_with_same_ram(take: &Take, edited: &Console, unedited: &Console) -> bool {
    let at_power_on = take.edits_in(0).iter().filter(|edit| edit.moment == Moment::Before);
    let preset: Vec<&Change> = at_power_on.map(|edit| &edit.change).collect();
    let is_same = |memory: Memory| {
        let pairs = edited.chip(memory).iter().zip(unedited.chip(memory));
        pairs.enumerate().all(|(address, (&value, &other))| {
            value == other
                || preset.contains(&&Change::Write { memory, address, value })
                || preset.contains(&&Change::Fill { memory, value })
        })
    };
    is_same(Memory::Ram) && is_same(Memory::PrgRam)
}
