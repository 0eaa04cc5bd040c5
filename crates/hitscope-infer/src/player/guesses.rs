//! Guesses at the bytes that place the player. The harm itself chooses among them.

use hitscope_core::Buttons;
use hitscope_profile::{Address, Coordinate, Subject};

use super::control::{OPPOSITE_WAYS, steered_sprites};
use crate::player::levers::{Figure, Lever, Survey, clusters, likeness};
use crate::trial::Footage;
use crate::trial::{Cell, Trial};
use crate::trial::{Shown, all_ram, shown_sprites};

const MOST_GUESSES: usize = 4;
/// A player who starts slowly has moved a whole pixel this many frames after its pose has changed.
const LONGEST_HESITATION: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub subject: Subject,
    /// Its sprites, in the frame `seen`.
    pub figure: Figure,
    pub seen: u64,
}

impl Player {
    /// Two levers belong to one figure if their sprites are at least this alike.
    pub const SAME_FIGURE: f32 = 0.4;

    /// The likeliest first.
    pub fn guesses(footage: &Footage, frame: u64) -> Vec<Self> {
        let steered = steered_sprites(&mut Trial::at(footage, frame));
        if steered.is_empty() {
            return Vec::new();
        }
        let survey = Survey::new(footage, frame, None);
        let live = Trial::at(footage, frame).live_cells(4);
        let levers = survey.levers(&live);
        let steering = Steering::record(footage, frame);

        let figures_moved = |cell: Cell| levers.iter().filter(|other| other.cell == cell).count();
        let written = survey.written_bytes();
        let partner_of = |anchor: &Lever| {
            let across = levers.iter().filter(|other| other.axis != anchor.axis);
            let same_figure =
                across.filter(|other| likeness(other.figure.area, anchor.figure.area) >= Self::SAME_FIGURE);
            same_figure.min_by_key(|it| {
                let unlikeness = (10.0 * (1.0 - likeness(it.figure.area, anchor.figure.area))) as i32;
                let is_constant = !written.contains(&it.cell.address());
                (
                    it.scale < 0,
                    figures_moved(it.cell),
                    unlikeness,
                    it.scale.abs(),
                    is_constant,
                )
            })
        };

        let is_steered = |it: &&Lever| steered.iter().any(|area| area.grown(8).overlaps(it.figure.area));
        let anchors_by = |pair: [usize; 2]| {
            let delayed = |lever| Some((steering.delay_in(lever, pair)?, lever));
            levers.iter().filter(is_steered).filter_map(delayed).collect()
        };
        let mut by_each_pair = Steering::PAIRS.into_iter().map(anchors_by);
        let found = by_each_pair.find(|anchors: &Vec<(usize, &Lever)>| !anchors.is_empty());
        let mut anchors = found.unwrap_or_default();
        // Enemies that chase the player are steered too, but later.
        let soonest = anchors.iter().map(|&(delay, _)| delay).min().unwrap_or(0);
        anchors.retain(|&(delay, _)| delay <= soonest + LONGEST_HESITATION);
        anchors.sort_by_key(|&(delay, it)| {
            let is_alone = partner_of(it).is_none();
            (
                it.scale < 0,
                is_alone,
                delay / 3,
                figures_moved(it.cell),
                it.scrolls,
                it.axis,
            )
        });

        let mut guesses: Vec<Self> = Vec::new();
        for (_, anchor) in anchors {
            let is_used = |guess: &Self| guess.cells().any(|cell| cell == anchor.cell);
            if guesses.len() == MOST_GUESSES || guesses.iter().any(is_used) {
                continue;
            }
            let partner = partner_of(anchor);
            let mut pair = [None, None];
            for lever in partner.into_iter().chain([anchor]) {
                pair[lever.axis] = Some(survey.coordinate_of(lever));
            }
            guesses.push(Self {
                subject: Subject::of_axes(pair),
                figure: partner.map_or(anchor.figure, |partner| partner.figure.union(anchor.figure)),
                seen: frame,
            });
        }
        let with_copies: Vec<Self> = guesses
            .iter()
            .filter_map(|it| it.with_copies(footage, &steering, &live))
            .collect();
        guesses.extend(with_copies);
        guesses
    }

    /// Some games move the position that they draw and the one that they test side by side.
    fn with_copies(&self, footage: &Footage, steering: &Steering, live: &[Cell]) -> Option<Self> {
        const FRAMES_COMPARED: u64 = 40;

        let played = (footage.before(self.seen, FRAMES_COMPARED)..=self.seen).map(|frame| footage.ram(frame));
        let mut runs: Vec<Vec<&[u8]>> = vec![played.collect()];
        runs.extend(
            steering.0[..3]
                .iter()
                .map(|run| run.iter().map(Vec::as_slice).collect()),
        );
        let with_copies = |coordinate: &Coordinate| {
            let original = Cell::at(coordinate.byte.0);
            let is_copy =
                |&&cell: &&Cell| coordinate.scale == 1 && cell != original && keeps_step(&runs, original, cell);
            let copies = live.iter().filter(is_copy).map(|cell| Address(cell.address()));
            Coordinate {
                copies: copies.collect(),
                ..coordinate.clone()
            }
        };
        let subject = Subject::of_axes([0, 1].map(|axis| self.subject.axis(axis).map(with_copies)));
        (subject != self.subject).then_some(Self { subject, ..*self })
    }

    pub fn has_copies(&self) -> bool {
        let mut coordinates = self.subject.x.iter().chain(&self.subject.y);
        coordinates.any(|coordinate| !coordinate.copies.is_empty())
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.subject.bytes().map(|address| Cell::at(address.0))
    }

    /// A trial in which the player is moved before `frame`, if its bytes can hold the move.
    pub fn moved<'a>(&self, footage: &'a Footage, frame: u64, axis: usize, pixels: i32) -> Option<Trial<'a>> {
        let mut trial = Trial::at(footage, frame);
        self.shift(&mut trial, axis, pixels).then_some(trial)
    }

    /// False if its bytes cannot hold the move.
    pub fn shift(&self, trial: &mut Trial, axis: usize, pixels: i32) -> bool {
        let coordinate = self.subject.axis(axis);
        coordinate.is_some_and(|coordinate| coordinate.shift(&mut trial.console, pixels))
    }

    /// How far it has moved between two states of RAM, in 256ths of a pixel.
    pub fn travel(&self, from: &[u8], to: &[u8], axis: usize) -> i32 {
        let position = |ram: &[u8]| self.subject.position_in(|address| ram[Cell::at(address).0]);
        self.subject.fine_distance(position(from), position(to))[axis]
    }

    /// The same for one frame of the play.
    pub fn step(&self, footage: &Footage, frame: u64, axis: usize) -> i32 {
        self.travel(footage.ram(frame), footage.ram(frame + 1), axis)
    }

    /// A player whose bytes are not known, but whose sprites can be seen to obey in this frame.
    pub fn by_sight(footage: &Footage, frame: u64) -> Option<Self> {
        let mut trial = Trial::at(footage, frame);
        let steered = steered_sprites(&mut trial);
        trial.play_to(frame + 2);
        let shown = shown_sprites(&trial.console);
        let is_steered = |sprite: &&Shown| {
            steered
                .iter()
                .any(|area| likeness(*area, sprite.area) >= Self::SAME_FIGURE)
        };
        let figures = clusters(shown.iter().filter(is_steered).map(Figure::of));
        Some(Self {
            subject: Subject::default(),
            figure: figures.into_iter().max_by_key(|figure| figure.area.w * figure.area.h)?,
            seen: frame,
        })
    }

    /// Where its bytes put it at the start of a later frame, if the screen has not scrolled. That may be off screen.
    pub fn reckoned(&self, footage: &Footage, frame: u64) -> Figure {
        let travel = |axis: usize| {
            let steps = (self.seen + 1..frame).map(|frame| self.step(footage, frame, axis));
            steps.sum::<i32>() / 256
        };
        let mut figure = self.figure;
        figure.area.x += travel(0);
        figure.area.y += travel(1);
        figure
    }
}

/// Whether a byte has moved as far as the original in nearly every frame in which either has moved.
fn keeps_step(runs: &[Vec<&[u8]>], original: Cell, copy: Cell) -> bool {
    const LEAST_STEPS: usize = 4;

    let step = |pair: &[&[u8]], cell: Cell| pair[1][cell.0].wrapping_sub(pair[0][cell.0]);
    let pairs = runs.iter().flat_map(|run| run.windows(2));
    let steps = pairs.map(|pair| [step(pair, original), step(pair, copy)]);
    let moves: Vec<[u8; 2]> = steps.filter(|&steps| steps != [0, 0]).collect();
    let alike = moves.iter().filter(|[ours, theirs]| ours == theirs).count();
    alike >= LEAST_STEPS && alike * 5 >= moves.len() * 4
}

/// RAM after each frame with one of `HELD`.
struct Steering([Vec<Vec<u8>>; 5]);

impl Steering {
    const HELD: [Buttons; 5] = [
        OPPOSITE_WAYS[0],
        OPPOSITE_WAYS[1],
        Buttons::A,
        Buttons::B,
        Buttons::empty(),
    ];
    /// The runs that are compared. A player who runs by itself obeys only A or B.
    const PAIRS: [[usize; 2]; 3] = [[0, 1], [2, 4], [3, 4]];

    fn record(footage: &Footage, frame: u64) -> Self {
        const FRAMES: usize = 24;

        let steer = |way: Buttons| {
            let mut trial = Trial::at(footage, frame);
            let ram_after_frame = |_| {
                trial.press(way);
                all_ram(&trial.console)
            };
            (0..FRAMES).map(ram_after_frame).collect()
        };
        Self(Self::HELD.map(steer))
    }

    /// The frames until the steering shows in a coordinate.
    fn delay_in(&self, lever: &Lever, pair: [usize; 2]) -> Option<usize> {
        let index = lever.cell.0;
        // A coarse byte seldom changes, but the fraction before it does at once.
        let bytes = if lever.scale.abs() > 1 {
            index.saturating_sub(1)
        } else {
            index
        }..=index;
        let [one_way, other_way] = pair.map(|run| &self.0[run]);
        let differs = |(ours, theirs): (&Vec<u8>, &Vec<u8>)| ours[bytes.clone()] != theirs[bytes.clone()];
        one_way.iter().zip(other_way).position(differs)
    }
}
