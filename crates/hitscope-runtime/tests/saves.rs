//! Battery saves are never lost, and archives open.

use std::io::Write;
use std::path::PathBuf;

use hitscope_core::{Input, Memory, PowerOn};
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Change, Game, SeveralRoms};
use tempfile::TempDir;

const LAB: &[u8] = include_bytes!("../../../roms-test/lab/lab.nes");

struct Shelf(TempDir);

impl Shelf {
    fn new() -> Self {
        let shelf = Self(tempfile::tempdir().unwrap());
        let mut rom = LAB.to_vec();
        rom[6] |= 2;
        std::fs::write(shelf.path("game.nes"), rom).unwrap();
        shelf
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn window(&self) -> Player {
        let game = Game::open(&self.path("game.nes"), &[]).unwrap();
        Player::new(&game, None, PowerOn::default(), &Folders::within(&self.path("data"))).unwrap()
    }

    fn first_byte(&self, name: &str) -> u8 {
        std::fs::read(self.path(name)).unwrap()[0]
    }
}

fn save(player: &mut Player, value: u8) {
    player
        .change(Change::Write {
            memory: Memory::PrgRam,
            address: 0,
            value,
        })
        .unwrap();
    player.advance(Input::default());
    player.flush_battery().unwrap();
}

#[test]
fn two_windows_on_one_game_keep_both_saves() {
    let shelf = Shelf::new();
    let [mut first, mut second] = [shelf.window(), shelf.window()];
    save(&mut first, 1);
    save(&mut second, 2);
    assert_eq!([shelf.first_byte("game.sav"), shelf.first_byte("game-2.sav")], [1, 2]);
    assert!(second.log.iter().any(|message| message.text.contains("game-2.sav")));
}

#[test]
fn a_save_that_cannot_go_beside_the_rom_is_found_again() {
    let shelf = Shelf::new();
    // Unlike a read-only folder, this stops the superuser too.
    std::fs::create_dir(shelf.path("game.sav")).unwrap();
    save(&mut shelf.window(), 7);
    assert_eq!(shelf.window().session.host().console.peek(0x6000), 7);
}

#[test]
fn loading_an_old_slot_backs_the_newer_save_up() {
    let shelf = Shelf::new();
    let mut player = shelf.window();
    save(&mut player, 1);
    let slot = player.states.slot(1);
    player.states.save(&slot, &mut player.session).unwrap();
    save(&mut player, 2);
    save(&mut player, 3);
    player.load_state(&slot).unwrap();
    save(&mut player, 4);
    let backups = player.states.folder().join("battery-backups").read_dir().unwrap();
    assert!(
        backups
            .map(|entry| std::fs::read(entry.unwrap().path()).unwrap()[0])
            .any(|first| first == 3)
    );
}

#[test]
fn a_file_that_is_no_save_is_left_alone_and_a_longer_save_keeps_its_end() {
    let shelf = Shelf::new();
    std::fs::write(shelf.path("game.sav"), "my notes\n").unwrap();
    save(&mut shelf.window(), 1);
    assert_eq!(std::fs::read_to_string(shelf.path("game.sav")).unwrap(), "my notes\n");

    let shelf = Shelf::new();
    std::fs::write(shelf.path("game.sav"), [0xEE; 0x4000]).unwrap();
    save(&mut shelf.window(), 1);
    let after = std::fs::read(shelf.path("game.sav")).unwrap();
    assert_eq!((after[0], after[0x3FFF]), (1, 0xEE));
}

#[test]
fn a_gz_opens_and_an_archive_of_several_roms_asks_which() {
    let shelf = Shelf::new();
    let mut gz = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gz.write_all(LAB).unwrap();
    std::fs::write(shelf.path("lab.nes.gz"), gz.finish().unwrap()).unwrap();
    assert_eq!(
        Game::open(&shelf.path("lab.nes.gz"), &[]).unwrap().rom.crc32,
        Game::lab().rom.crc32
    );

    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/two.7z").as_ref();
    let SeveralRoms(names) = Game::open(archive, &[]).unwrap_err().downcast().unwrap();
    assert_eq!(names, ["first.nes", "second.nes"]);
    assert_eq!(
        Game::open_member(archive, Some("second.nes"), &[]).unwrap().info.name,
        "second"
    );
}

#[test]
fn a_disk_uses_the_bios_beside_it() {
    let shelf = Shelf::new();
    std::fs::write(shelf.path("lab.fds"), include_bytes!("../../../roms-test/lab/lab.fds")).unwrap();
    let open = || Game::open(&shelf.path("lab.fds"), &[]);
    assert!(open().unwrap().rom.has_own_bios());
    std::fs::write(shelf.path("disksys.rom"), [0xEA; 100]).unwrap();
    assert!(open().unwrap_err().to_string().contains("8 KiB"));
    std::fs::write(shelf.path("disksys.rom"), [0xEA; 0x2000]).unwrap();
    assert_eq!(open().unwrap().rom.prg[..], [0xEA; 0x2000]);
}

#[test]
fn no_take_is_deleted_however_often_a_game_is_started() {
    let shelf = Shelf::new();
    let mut folder = PathBuf::new();
    for value in 1..=23 {
        let mut player = shelf.window();
        save(&mut player, value);
        player.save_all().unwrap();
        folder = player.states.folder().join("takes");
    }
    assert_eq!(folder.read_dir().unwrap().count(), 23);
}

#[test]
fn saving_the_settings_keeps_the_users_comments() {
    let shelf = Shelf::new();
    let path = shelf.path("settings.toml");
    std::fs::write(&path, "# Mine.\nversion = 1\ngif_seconds = 7 # Long enough.\n").unwrap();
    let mut settings = Settings::load(&path).unwrap();
    settings.gif_seconds = 9;
    settings.save(&path).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(
        text.starts_with("# Mine.\n") && text.contains("gif_seconds = 9 # Long enough."),
        "{text}"
    );
}
