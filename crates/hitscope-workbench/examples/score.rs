//! Scores discovery against the bundled scripts. Arguments: pairs of ROM and movie; the lab is always run.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use hitscope_collide::{Name, Test};
use hitscope_runtime::{Game, Movie, Progress, Replay, ScriptSource, bundled_script};

fn tests(game: &Game, movie: &Movie, script: ScriptSource) -> Result<Vec<Test>> {
    let replay = Replay::of_movie(game, movie, vec![script]);
    let mut session = replay.session()?;
    let records = replay
        .frames()
        .map(|_| replay.run_frame(&mut session))
        .collect::<Result<Vec<_>>>()?;
    let tests = records.into_iter().flatten().flat_map(|record| record.tests);
    Ok(tests
        .filter(|test| !test.involves_tile() && &*test.routine != "sprite_zero")
        .collect())
}

fn score(game: &Game, movie: &Movie) -> Result<()> {
    let start = Instant::now();
    let found = hitscope_infer::discover(
        &Replay::of_movie(game, movie, Vec::new()).without_scripts(),
        &Progress::default(),
    )?;
    print!(
        "| {} | {:.0} | {} |",
        game.info.name,
        start.elapsed().as_secs_f64(),
        found.discovery.routines.len()
    );
    let Some(script) = bundled_script(game) else {
        println!(" | | | |");
        return Ok(());
    };
    let truth = tests(game, movie, script.clone())?;
    let (mut unmatched, mut by_routine) = (HashMap::<u64, Vec<Test>>::new(), BTreeMap::<Name, [usize; 2]>::new());
    for test in tests(
        game,
        movie,
        ScriptSource {
            code: hitscope_workbench::script::script(&found.profile(), game, &[])?.into(),
            ..script
        },
    )? {
        by_routine.entry(test.routine.clone()).or_default()[1] += 1;
        unmatched.entry(test.frame).or_default().push(test);
    }
    let mut hits_found = 0;
    for true_test in &truth {
        let ours = unmatched.entry(true_test.frame).or_default();
        if let Some(at) = ours
            .iter()
            .position(|test| test.hit == true_test.hit && test.has_gaps_of(true_test))
        {
            by_routine.entry(ours.remove(at).routine).or_default()[0] += 1;
            hits_found += usize::from(true_test.hit);
        }
    }
    let matched: usize = by_routine.values().map(|[matched, _]| matched).sum();
    let reported: usize = by_routine.values().map(|[_, reported]| reported).sum();
    // A routine that the bundled script does not know counts as false too, so this is an upper bound.
    let wholly_false = by_routine.values().filter(|[matched, _]| *matched == 0).count();
    let hits = truth.iter().filter(|test| test.hit).count();
    println!(
        " {matched} of {} | {hits_found} of {hits} | {matched} of {reported} | {wholly_false} |",
        truth.len()
    );
    Ok(())
}

fn main() -> Result<()> {
    println!(
        "| game | seconds | routines | tests found | hits found | true among reported | routines with no true test |"
    );
    println!("|---|---|---|---|---|---|---|");
    score(&Game::lab(), &Game::lab_movie())?;
    for [rom, movie] in std::env::args_os()
        .skip(1)
        .map(PathBuf::from)
        .collect::<Vec<_>>()
        .as_chunks()
        .0
    {
        let name = movie.file_stem().unwrap_or_default().to_string_lossy();
        score(&Game::from_bytes(&name, &std::fs::read(rom)?)?, &Movie::open(movie)?)?;
    }
    Ok(())
}
