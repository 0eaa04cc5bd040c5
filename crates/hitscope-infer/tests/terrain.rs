//! The terrain that is read off a game's branches, in games whose level is known: those in `roms-test/cartridge`.

use hitscope_core::{Console, Outputs, Rom};
use hitscope_infer::looks_by_branches;
use hitscope_session::backdrop;

#[test]
fn floors_are_solid_and_clouds_are_open_however_the_map_is_stored() {
    for name in ["edges", "point", "radii", "threshold", "ninth"] {
        let path = format!("{}/../../roms-test/cartridge/{name}.nes", env!("CARGO_MANIFEST_DIR"));
        let rom = Rom::parse(&std::fs::read(path).unwrap()).unwrap();
        let mut console = Console::new(&rom, Default::default());
        console.set_outputs(Outputs::PICTURE);
        let mut moments = Vec::new();
        for frame in 1..=120 {
            console.run_frame();
            if frame % 20 == 0 {
                moments.push(console.snapshot());
            }
        }
        let looks = looks_by_branches(&rom, &moments, || Ok(())).unwrap();
        assert_eq!(looks.len(), 2, "{name}: {looks:?}");
        for tile in backdrop::tiles(&console) {
            let class = if tile.number == 1 { "solid" } else { "open" };
            assert!(looks[class].contains(&tile.look), "{name}: {tile:?}");
        }
    }
}
