//! Sorts the objects of a play into species: those of one kind that have the same sprites.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::{Effect, Geometry, Name, Object, Rect, Rgba, Shape, Test};
use hitscope_overlay::{Canvas, Mark, Style};
use hitscope_session::{Host, sprites};

/// An object that is not seen for this many frames is gone, and one that leaps further is another in the same slot.
const LONGEST_ABSENCE: u64 = 8;
const LONGEST_LEAP: i32 = 40;
const LARGEST_OBJECT: i32 = 96;
const SCALE: usize = 5;
const MARGIN: i32 = 4;
const BACKGROUND: Rgba = [58, 66, 82, 255];
const FILM_FRAMES: usize = 36;
const FILM_SIDE: i32 = 64;
const FILM_SCALE: usize = 3;
const SCREEN: Rect = Rect {
    x: 0,
    y: 0,
    w: 256,
    h: 240,
};

/// A sprite's tile and palette.
type Look = (u8, u8);

/// An object with one size of shape.
pub(super) struct Portrait {
    pub picture: Canvas,
    pub geometry: Geometry,
    /// The bounds of its sprites' pixels, if it has any.
    pub sprites: Option<Rect>,
    pub frame: u64,
    pub frames_seen: u64,
    /// Whether it is all on screen, with no other shape near, and has sprites.
    quality: [bool; 3],
}

pub(super) struct Species {
    pub kind: Name,
    /// By the shape's width and height.
    pub portraits: BTreeMap<[i32; 2], Portrait>,
    /// How many frames each of its objects was there.
    pub lives: Vec<u64>,
    pub frames_tested: u64,
    /// The kinds that it is tested against, each with what a hit does.
    pub touches: BTreeSet<(Name, Effect)>,
    /// Of an attack: its first frames.
    pub film: Vec<Canvas>,
    looks: BTreeMap<Look, u32>,
}

/// One object, from when it appears.
struct Life {
    species: Species,
    first_frame: u64,
    last_frame: u64,
    last_tested: Option<u64>,
    last_place: [i32; 2],
}

#[derive(Default)]
pub(super) struct Census {
    alive: BTreeMap<Object, Life>,
    species: Vec<Species>,
}

fn is_attack(object: &Object, tests: &[&Test], host: &Host) -> bool {
    let is_named_so = ["attack", "shot", "weapon"]
        .iter()
        .any(|word| object.kind.contains(word));
    let strikes = |test: &&Test| test.a.object == *object && host.effects.of(test) == Effect::HurtsOther;
    is_named_so || tests.iter().any(strikes) && !["player", "enemy"].contains(&&*object.kind)
}

/// An enlarged part of the screen, with a shape drawn on it.
fn enlarged(part: Canvas, area: Rect, scale: usize, shape: &Shape, host: &Host) -> Canvas {
    let mut picture = part.scaled(scale);
    let color @ [red, green, blue, _] = host.kinds.get(&shape.object.kind).color;
    let mark = Mark::Shape {
        geometry: shape.geometry.moved([-area.x, -area.y]),
        outline: color,
        fill: [red, green, blue, 50],
    };
    picture.draw(&[mark], scale as i32);
    picture
}

impl Portrait {
    fn draw(shape: &Shape, figure: Option<(Canvas, Rect)>, quality: [bool; 3], host: &Host) -> Self {
        let bounds = shape.geometry.bounds();
        let sprites = figure.as_ref().map(|(_, area)| *area);
        let area = sprites.map_or(bounds, |it| it.union(bounds)).grown(MARGIN);
        let part = match &figure {
            Some((picture, at)) => {
                let mut plain = Canvas::filled(area.w as usize, area.h as usize, BACKGROUND);
                plain.paste(picture, [at.x - area.x, at.y - area.y]);
                plain
            }
            None => host.palette.paint(host.console.picture()).cropped(area),
        };
        Self {
            picture: enlarged(part, area, SCALE, shape, host),
            geometry: shape.geometry.clone(),
            sprites,
            frame: host.console.frame() - 1,
            frames_seen: 0,
            quality,
        }
    }
}

impl Species {
    fn of(kind: Name) -> Self {
        Self {
            kind,
            portraits: BTreeMap::new(),
            lives: Vec::new(),
            frames_tested: 0,
            touches: BTreeSet::new(),
            film: Vec::new(),
            looks: BTreeMap::new(),
        }
    }

    /// The player is one, however it looks. Objects without sprites are told apart by their sizes.
    fn includes(&self, other: &Self) -> bool {
        let shares_size = other.portraits.keys().any(|size| self.portraits.contains_key(size));
        let shares_look = match other.looks.iter().max_by_key(|(_, count)| **count) {
            Some((usual, _)) => self.looks.contains_key(usual),
            None => true,
        };
        self.kind == other.kind && (&*self.kind == "player" || shares_size && shares_look)
    }

    fn absorb(&mut self, other: Self) {
        for (size, mut portrait) in other.portraits {
            if let Some(known) = self.portraits.remove(&size) {
                let frames_seen = known.frames_seen + portrait.frames_seen;
                if known.quality >= portrait.quality {
                    portrait = known;
                }
                portrait.frames_seen = frames_seen;
            }
            self.portraits.insert(size, portrait);
        }
        self.lives.extend(other.lives);
        self.frames_tested += other.frames_tested;
        self.touches.extend(other.touches);
        self.looks.extend(other.looks);
        if other.film.len() > self.film.len() {
            self.film = other.film;
        }
    }

    fn see_shape(&mut self, shape: &Shape, is_alone: bool, host: &Host) {
        let bounds = shape.geometry.bounds();
        let own = sprites::figure_under(bounds, &sprites::on_screen(&host.console));
        for sprite in own.iter().filter(|_| is_alone) {
            *self.looks.entry((sprite.tile, sprite.attributes & 3)).or_default() += 1;
        }
        let quality = [SCREEN.union(bounds.grown(MARGIN)) == SCREEN, is_alone, !own.is_empty()];
        let size = [bounds.w, bounds.h];
        let frames_seen = self.portraits.get(&size).map_or(0, |known| known.frames_seen);
        if self.portraits.get(&size).is_none_or(|known| known.quality < quality) {
            let figure = sprites::picture_of(&own, host).filter(|(_, area)| area.w.max(area.h) <= LARGEST_OBJECT);
            self.portraits
                .insert(size, Portrait::draw(shape, figure, quality, host));
        }
        self.portraits
            .entry(size)
            .and_modify(|it| it.frames_seen = frames_seen + 1);
    }

    fn film(&mut self, shape: &Shape, host: &Host) {
        let [x, y] = shape.geometry.bounds().middle().map(|middle| middle - FILM_SIDE / 2);
        let area = Rect {
            x,
            y,
            w: FILM_SIDE,
            h: FILM_SIDE,
        };
        let part = host.palette.paint(host.console.picture()).cropped(area);
        self.film.push(enlarged(part, area, FILM_SCALE, shape, host));
    }
}

impl Census {
    /// Takes in the picture that has just been drawn.
    pub fn see(&mut self, host: &Host) {
        let frame = host.console.frame();
        let gone = self
            .alive
            .extract_if(.., |_, life| life.last_frame + LONGEST_ABSENCE < frame);
        for (_, life) in gone.collect::<Vec<_>>() {
            self.end(life);
        }
        let scene = &host.recorder.scene;
        let is_object = |shape: &&Shape| {
            let bounds = shape.geometry.bounds();
            let is_of_map = matches!(shape.geometry, Geometry::Tile(_)) || &*shape.object.kind == "feeler";
            let has_size = [bounds.w, bounds.h].iter().all(|size| (1..=SCREEN.w).contains(size));
            !is_of_map && has_size && bounds.overlaps(SCREEN)
        };
        let all = scene.shapes(&host.kinds, &Style::default());
        let shapes: Vec<&Shape> = all.into_iter().map(|(shape, _)| shape).filter(is_object).collect();
        for shape in &shapes {
            let surroundings = shape.geometry.bounds().grown(MARGIN);
            let is_apart =
                |other: &&Shape| other.object == shape.object || !other.geometry.bounds().overlaps(surroundings);
            let tests: Vec<&Test> = scene
                .tests
                .iter()
                .filter(|test| test.shapes().contains(shape))
                .collect();
            self.see_shape(shape, &tests, shapes.iter().all(is_apart), host);
        }
    }

    fn see_shape(&mut self, shape: &Shape, tests: &[&Test], is_alone: bool, host: &Host) {
        let frame = host.console.frame();
        let place = shape.geometry.bounds().middle();
        let has_leapt = |life: &Life| {
            let is_far = (0..2).any(|axis| (life.last_place[axis] - place[axis]).abs() > LONGEST_LEAP);
            is_far && life.last_frame < frame
        };
        if self.alive.get(&shape.object).is_some_and(has_leapt)
            && let Some(life) = self.alive.remove(&shape.object)
        {
            self.end(life);
        }
        let life = self.alive.entry(shape.object.clone()).or_insert_with(|| Life {
            species: Species::of(shape.object.kind.clone()),
            first_frame: frame,
            last_frame: 0,
            last_tested: None,
            last_place: place,
        });
        let species = &mut life.species;
        species.see_shape(shape, is_alone, host);
        if life.last_frame < frame && species.film.len() < FILM_FRAMES && is_attack(&shape.object, tests, host) {
            species.film(shape, host);
        }
        for test in tests {
            // A picture keeps its tests while the game lags.
            species.frames_tested += u64::from(life.last_tested.replace(test.frame) != Some(test.frame));
            let other = if test.a == *shape { &test.b } else { &test.a };
            species
                .touches
                .insert((other.object.kind.clone(), host.effects.of(test)));
        }
        life.last_frame = frame;
        life.last_place = place;
    }

    fn end(&mut self, life: Life) {
        let mut new = life.species;
        new.lives.push(life.last_frame + 1 - life.first_frame);
        match self.species.iter_mut().find(|known| known.includes(&new)) {
            Some(known) => known.absorb(new),
            None => self.species.push(new),
        }
    }

    pub fn finish(mut self) -> Vec<Species> {
        for life in std::mem::take(&mut self.alive).into_values() {
            self.end(life);
        }
        self.species
    }
}
