//! The sorts of file that a user cannot make again, and how to tell them.

use std::io::Read;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Also a patch, a BIOS or an archive.
    Game,
    Save,
    State,
    Movie,
    Take,
    Script,
    Symbols,
    Profile,
    Drill,
    /// What a command can write again, such as a picture or a trace.
    Other,
}

const SIGNATURES: [(&[u8], Sort); 18] = [
    (b"NES\x1A", Sort::Game),
    (b"FDS\x1A", Sort::Game),
    (b"\x01*NINTENDO-HVC*", Sort::Game),
    (b"UNIF", Sort::Game),
    (b"PATCH", Sort::Game),
    (b"BPS1", Sort::Game),
    (b"UPS1", Sort::Game),
    (b"hitscope-state\n", Sort::State),
    (b"FCSX", Sort::State),
    (b"FCS\xFF", Sort::State),
    (b"MST\x01", Sort::State),
    (b"MSS", Sort::State),
    (b"hitscope-take\n", Sort::Take),
    (b"hitscope-drill\n", Sort::Drill),
    (b"format = \"hitscope-profile", Sort::Profile),
    (b"version 3\n", Sort::Movie),
    (b"version 3\r", Sort::Movie),
    (b"\xEF\xBB\xBFversion 3", Sort::Movie),
];

const ENDINGS: [(&str, Sort); 9] = [
    ("7z bps fds gz ips nes nsf rom unf unif ups zip", Sort::Game),
    ("sav saveram srm", Sort::Save),
    (
        "fc0 fc1 fc2 fc3 fc4 fc5 fc6 fc7 fc8 fc9 fcs hitscope-state mss mst",
        Sort::State,
    ),
    ("bk2 fm2 fm3 mmo tasproj", Sort::Movie),
    ("take", Sort::Take),
    ("lua", Sort::Script),
    ("profile", Sort::Profile),
    ("drill", Sort::Drill),
    ("dbg fns labels labels.txt lbl mlb nl sym wch", Sort::Symbols),
];

impl Sort {
    pub fn of_name(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // Windows drops dots and spaces from the end of a name.
        let name = name.trim_end_matches(['.', ' ']);
        let ends_so = |ending: &str| name.ends_with(&format!(".{ending}"));
        let named = ENDINGS.iter().find(|(endings, _)| endings.split(' ').any(ends_so));
        named.map_or(Self::Other, |&(_, sort)| sort)
    }

    /// By its first bytes, or else by its name. An empty file has nothing to lose.
    pub fn of_file(path: &Path, file: impl Read) -> std::io::Result<Self> {
        let mut head = Vec::new();
        file.take(32).read_to_end(&mut head)?;
        if head.is_empty() {
            return Ok(Self::Other);
        }
        if let Some(&(_, sort)) = SIGNATURES.iter().find(|(start, _)| head.starts_with(start)) {
            return Ok(sort);
        }
        let is_zip = head.starts_with(b"PK\x03\x04");
        Ok(match Self::of_name(path) {
            Self::Other if is_zip && crate::files::has_extension(path, "state") => Self::State,
            Self::Other if is_zip => Self::Game,
            named => named,
        })
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Game => "a game, patch or archive",
            Self::Save => "a battery save",
            Self::State => "a savestate",
            Self::Movie => "a movie",
            Self::Take => "a take",
            Self::Script => "a script",
            Self::Symbols => "a symbol file",
            Self::Profile => "a profile",
            Self::Drill => "a drill",
            Self::Other => "a file",
        }
    }
}
