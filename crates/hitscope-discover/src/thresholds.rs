//! How much evidence discovery wants before it believes something. Limits on time and memory stand beside the code that
//! they bound. After a change here, run the `score` example.

/// A routine with less confidence is listed, and not drawn.
pub const LEAST_CONFIDENCE: f64 = 0.75;
/// Of two routines that record the same tests, one with this confidence is preferred.
pub const SURE: f64 = 0.9;

/// The share of a model's edges at which the verdict must flip as predicted.
pub const LEAST_AGREEMENT: f64 = 0.8;
/// With this share, no better model is looked for.
pub const ENOUGH_AGREEMENT: f64 = 0.95;
/// A wider range of hits, in pixels, is a part of the screen and no object.
pub const WIDEST_REGION: i32 = 150;

/// Sprites that spread further than this have only a camera or a counter in common.
pub const LARGEST_OBJECT: i32 = 80;
/// How far, in pixels, a box's middle may be from where it usually is among its sprites.
pub const SPRITE_TOLERANCE: i32 = 6;
/// The share of a routine's shapes that must sit on their sprites.
pub const LEAST_ON_SPRITES: f64 = 0.5;
/// A lower share lowers the confidence. Empty slots and flickering sprites keep even a right script from doing better.
pub const WELL_PLACED: f64 = 0.7;

/// The share of the scrolling frames in which a camera must step with the scroll. Lag frames upset it now and then.
pub const LEAST_IN_STEP: f64 = 0.8;
/// The pixels of an offset that a camera must account for, to be preferred to that constant.
pub const LEAST_EXPLAINED: i32 = 16;
/// Among thousands of bytes one fits by chance, so a camera that does not follow the scroll must take this many values.
pub const STRANGER_VALUES: usize = 8;
/// It must also place this share of the shapes.
pub const STRANGER_SHARE: f64 = 0.9;

/// How far from the middle of its sprites an object feels for tiles.
pub const FEELER_REACH: i32 = 20;
/// The share of a tile test's points that must be within that reach.
pub const LEAST_AT_SPRITES: f64 = 0.7;

/// How far a shape's middle may be from the figure's, for it to be the player's own.
pub const PLAYER_REACH: f32 = 11.0;
/// The share of forced hits that must bear a meaning out.
pub const LEAST_CONSENSUS: f64 = 0.7;
/// A table of kinds is believed only if this many calls fall on each of its values, on average.
pub const CALLS_A_KIND: f64 = 2.0;
