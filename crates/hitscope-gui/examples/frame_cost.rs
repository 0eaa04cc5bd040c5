//! The CPU time of a whole frame of the window in the lab's busiest room, for each tab, without the drawing by the GPU.

use std::time::Instant;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hitscope_gui::{App, Launch};
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Game, bundled_script};

const CROWD: u64 = 2720;
const FRAMES: u32 = 150;

fn main() -> anyhow::Result<()> {
    let (folder, game) = (tempfile::tempdir()?, Game::lab());
    let launch = Launch {
        scripts: bundled_script(&game).into_iter().collect(),
        game,
        movie: Some(Game::lab_movie()),
        profile: None,
        wants_kept_profile: true,
        region: None,
        ram: Default::default(),
        trusted: false,
    };
    let app = App::new(launch, Folders::within(folder.path()))?;
    let mut harness = Harness::builder()
        .with_size([1280.0, 720.0])
        .with_step_dt(1.0 / 60.0)
        .build_ui_state(|ui, app: &mut App| app.update(ui), app);
    harness.key_press(egui::Key::F1);
    harness.run_steps(3);
    for tab in [
        "Inspect", "Tests", "Scripts", "Debugger", "Memory", "Video", "States", "Input",
    ] {
        for label in ["Panels".to_owned(), format!("{tab}…")] {
            harness.get_by_label(&label).click();
            harness.run_steps(3);
        }
        harness.state_mut().player.seek(CROWD);
        let start = Instant::now();
        for _ in 0..FRAMES {
            harness.step();
            std::hint::black_box((
                harness.ctx.tessellate(harness.output().shapes.clone(), 1.0),
                harness.state().player.session.render(None, 1),
            ));
        }
        println!("{tab:9} {:.2?}", start.elapsed() / FRAMES);
    }
    Ok(())
}
