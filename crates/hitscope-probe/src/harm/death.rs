//! Tells a death from a pause, a door or a talk, in a game that counts no lives.

use hitscope_collide::Rect;
use hitscope_core::Buttons;

use super::control::{has_control, steered_sprites};
use super::footage::Footage;
use super::scene::Scene;
use super::trial::Trial;

/// A game shows a death for at least this long, while a door fades or scrolls at once.
const LINGERING_FRAMES: u64 = 20;

/// Whether the loss of control that begins at `onset` looks like a death: the player is put back to a place that the
/// play has already been, or the game is over.
pub(super) fn is_setback(footage: &Footage, onset: u64) -> bool {
    let mut trial = Trial::at(footage, footage.before(onset, 4));
    let place_before = steered_sprites(&mut trial);
    trial.view(Trial::play);
    let scene_before = Scene::of(&trial.console);

    trial.play_to(onset);
    let first_view = trial.view(Trial::play);
    trial.play_to(onset + LINGERING_FRAMES);
    let later_view = trial.view(Trial::play);
    let shown = Scene::of(&trial.console);
    let scrolled = hitscope_session::backdrop::scrolled(first_view.scroll, later_view.scroll);
    let is_sliding = scrolled.iter().any(|pixels| pixels.abs() > LINGERING_FRAMES as i32 * 3 / 2);
    let lingers = shown.is_lit && shown.is_like(&scene_before) && !is_sliding;

    dbg_log!("lingers {lingers} sliding {is_sliding} lit {}", shown.is_lit);
    let Some(place_after) = wait_for_control(&mut trial) else {
        return lingers && !resumes_on_a_tap(&mut trial, &scene_before, &place_before);
    };
    trial.view(|trial| trial.press(Buttons::empty()));
    let scene_after = Scene::of(&trial.console);
    dbg_log!("back at {} like {} seen {} {place_before:?} {place_after:?}", trial.frame(), scene_after.is_like(&scene_before), footage.scenes.had_before(&scene_after, onset));
    if scene_after.is_like(&scene_before) {
        return !is_same_place(&place_before, &place_after);
    }
    lingers && footage.scenes.had_before(&scene_after, onset)
}

/// Whether control stays if the buttons that were pressed just before the loss are not.
pub(super) fn is_asked_for(footage: &Footage, onset: u64) -> bool {
    const LEAD: u64 = 6;

    let start = footage.before(onset, LEAD);
    let allowed = footage.buttons(footage.before(start, 1)) | Buttons::LEFT | Buttons::RIGHT;
    let mut trial = Trial::at(footage, start);
    let mut is_changed = false;
    for frame in start..onset + LINGERING_FRAMES {
        let buttons = footage.buttons(frame);
        is_changed |= frame <= onset + 1 && !allowed.contains(buttons);
        trial.press(buttons & allowed);
    }
    is_changed && has_control(&mut trial)
}

/// Presses nothing, and gives the sprites that can be steered when control returns.
fn wait_for_control(trial: &mut Trial) -> Option<Vec<Rect>> {
    const SAMPLES: usize = 75;
    const FRAMES_BETWEEN: usize = 12;

    for _ in 0..SAMPLES {
        let steered = steered_sprites(trial);
        if !steered.is_empty() {
            return Some(steered);
        }
        for _ in 0..FRAMES_BETWEEN {
            trial.press(Buttons::empty());
        }
    }
    None
}

fn resumes_on_a_tap(trial: &mut Trial, scene: &Scene, place: &[Rect]) -> bool {
    const TAPS: usize = 20;
    const FRAMES_BETWEEN: usize = 30;

    for tap in [Buttons::A, Buttons::B, Buttons::START].into_iter().cycle().take(TAPS) {
        for frame in 0..FRAMES_BETWEEN {
            trial.press(if frame < 3 { tap } else { Buttons::empty() });
        }
        let steered = steered_sprites(trial);
        if !steered.is_empty() {
            trial.view(|trial| trial.press(Buttons::empty()));
            return Scene::of(&trial.console).is_like(scene) && is_same_place(place, &steered);
        }
    }
    false
}

fn is_same_place(before: &[Rect], after: &[Rect]) -> bool {
    const NEAR: i32 = 12;

    let was_near = |area: &Rect| before.iter().any(|earlier| earlier.grown(NEAR).overlaps(*area));
    after.iter().any(was_near)
}
