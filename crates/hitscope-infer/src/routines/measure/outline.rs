//! Whether a test is of boxes, of a circle or of a diamond, and the radius of the last two.

use super::Gauge;
use crate::routines::experiment::Change;
use crate::routines::model::Outline;
use crate::routines::symbolic::{Source, Sum};

const SMALLEST_CIRCLE: i32 = 3;

impl Gauge<'_, '_> {
    /// Told by how much of the way to the corners still hits.
    pub(super) fn outline(&mut self, rooms: [[i32; 2]; 2]) -> Option<Outline> {
        let mut corners_that_hit = |tenths: i32| {
            let corner =
                |ends: [usize; 2]| [0, 1].map(|axis| self.middle[axis] + rooms[axis][ends[axis]] * tenths / 10);
            let corners = [[0, 0], [0, 1], [1, 0], [1, 1]].map(corner);
            corners
                .into_iter()
                .filter(|&corner| self.experiment.hits(self.verdict, corner, None) == Some(true))
                .count()
        };
        let [width, height] = rooms.map(|[least, most]| most - least);
        match () {
            _ if corners_that_hit(9) >= 3 => Some(Outline::Box),
            _ if (width - height).abs() > 2 || width < 2 * SMALLEST_CIRCLE => None,
            _ if corners_that_hit(7) >= 2 => Some(Outline::Circle),
            _ => (corners_that_hit(4) == 4).then_some(Outline::Diamond),
        }
    }

    /// The byte that gives a round test's radius, or else the number.
    pub(super) fn radius(&mut self, radius: i32) -> Sum {
        for (index, place) in self.data() {
            let value = self.atoms.0[index].value;
            let mut gives = |new: i32, expected: i32| {
                self.room(
                    0,
                    1,
                    Some(Change {
                        place,
                        by: new - value,
                        carries: false,
                    }),
                )
                .is_some_and(|room| (room - expected).abs() <= 1 && room < radius)
            };
            if (value.isqrt() - radius).abs() <= 1 && gives(value / 4, radius / 2) {
                let square = Sum {
                    constant: -1,
                    ..Sum::of(index)
                };
                let root = self.atoms.add(Source::Root(square), None, (value - 1).max(0).isqrt());
                return self.atoms.fitted(Sum::of(root), radius);
            }
            if value >= 2 && gives(value - 2, radius - 2) && !self.is_position(index) {
                return self.atoms.fitted(Sum::of(index), radius);
            }
        }
        Sum {
            constant: radius,
            ..Sum::default()
        }
    }
}
