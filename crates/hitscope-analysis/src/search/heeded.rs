//! Finds the buttons that a game seems to heed. Each one that it ignores multiplies the moves to try for nothing.

use hitscope_core::{Buttons, Rom, Snapshot};
use hitscope_infer::Trial;

use super::fingerprint::Fingerprinter;

const MOMENTS: usize = 24;
const FRAMES_HELD: u32 = 8;
/// Long enough for the game's own record of presses and releases to clear.
const FRAMES_RELEASED: u32 = 4;

/// Those of `moves` that leave a trace at some moment of random play. A button that works only at a door is missed.
pub(super) fn heeded_buttons(rom: &Rom, root: &Snapshot, moves: &[Buttons], fingerprinter: &Fingerprinter) -> Buttons {
    let allowed: Buttons = moves.iter().copied().collect();
    let mut trial = Trial::from_state(rom, root);
    let mut dice = fastrand::Rng::with_seed(1);
    let mut heeded = Buttons::empty();
    let mut moment = root.clone();
    for _ in 0..MOMENTS {
        let buttons = moves[dice.usize(..moves.len())];
        let usual = fingerprint_after(&mut trial, &moment, buttons, fingerprinter);
        let next_moment = trial.console.snapshot();
        for button in allowed.difference(heeded) {
            let changed = buttons ^ button;
            if moves.contains(&changed) && fingerprint_after(&mut trial, &moment, changed, fingerprinter) != usual {
                heeded.insert(button);
            }
        }
        moment = next_moment;
    }
    heeded
}

fn fingerprint_after(trial: &mut Trial, from: &Snapshot, buttons: Buttons, fingerprinter: &Fingerprinter) -> u64 {
    trial.console.restore(from);
    trial.press_for(buttons, FRAMES_HELD);
    trial.press_for(Buttons::empty(), FRAMES_RELEASED);
    fingerprinter.of_state(&trial.console)
}
