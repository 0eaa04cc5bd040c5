//! Adding what more play has shown. Nothing that the user has written or corrected is replaced.

use std::collections::BTreeSet;

use hitscope_collide::{Effect, Name};

use crate::{Player, Profile, Routine, Site};

impl Routine {
    fn checksum(&self) -> u32 {
        let bare = Self {
            evidence: None,
            ..self.clone()
        };
        crc32fast::hash(toml::to_string(&bare).unwrap_or_default().as_bytes())
    }

    fn is_as_found(&self) -> bool {
        self.evidence.as_ref().and_then(|evidence| evidence.as_found) == Some(self.checksum())
    }

    /// Knowing more of what its hits do counts before confidence.
    fn is_better_than(&self, other: &Self) -> bool {
        let worth = |routine: &Self| {
            let understood = routine.roles.iter().filter(|role| role.effect != Effect::Unknown);
            let confidence = routine.evidence.as_ref().map_or(0.0, |evidence| evidence.confidence);
            (understood.count(), confidence)
        };
        worth(self) > worth(other)
    }
}

impl Profile {
    pub fn merge(&mut self, found: &Self) {
        self.frames = self.frames.max(found.frames);
        if self.player.is_none() || found.player.as_ref().is_some_and(Player::is_pointed_out) {
            self.player.clone_from(&found.player);
        }
        self.camera = self.camera.or(found.camera);
        for (name, &address) in &found.names {
            self.names.entry(name.clone()).or_insert(address);
        }
        for table in &found.objects {
            if self
                .objects
                .iter()
                .all(|known| (known.x, known.y) != (table.x, table.y))
            {
                self.objects.push(table.clone());
            }
        }
        for harm in &found.harms {
            if self.harms.iter().all(|known| known.sign != harm.sign) {
                self.harms.push(harm.clone());
            }
        }
        let mut keys = BTreeSet::new();
        for key in found.routines.iter().map(Routine::key).filter(|&key| keys.insert(key)) {
            let routines = found.routines.iter().filter(|routine| routine.key() == key);
            self.merge_routines(key, routines.cloned().collect());
        }
        for lookup in &found.lookups {
            if self.seen.insert(lookup.at) && self.lookups.iter().all(|known| known.at != lookup.at) {
                let mut lookup = lookup.clone();
                lookup.name = Self::free_name(&lookup.name, &self.test_names());
                self.lookups.push(lookup);
            }
        }
        match (&mut self.map, &found.map) {
            (Some(known), Some(new)) => known.merge(new),
            (None, new) => self.map.clone_from(new),
            (Some(_), None) => {}
        }
        for (&look, class) in &found.terrain.0 {
            self.terrain.0.entry(look).or_insert_with(|| class.clone());
        }
    }

    /// Routines with one key come and go together, as the two halves of a gate do.
    fn merge_routines(&mut self, key: Site, new: Vec<Routine>) {
        let is_unseen = self.seen.insert(key);
        let has_key = |routine: &Routine| routine.key() == key;
        let is_outdone = |known: &Routine| known.is_as_found() && new.iter().any(|it| it.is_better_than(known));
        let place = match self.routines.iter().position(has_key) {
            Some(place) if self.routines.iter().filter(|known| has_key(known)).all(is_outdone) => place,
            None if is_unseen => self.routines.len(),
            _ => return,
        };
        self.routines.retain(|known| !has_key(known));
        for (offset, routine) in new.into_iter().enumerate() {
            self.insert_routine(place + offset, routine);
        }
    }

    fn insert_routine(&mut self, place: usize, mut new: Routine) {
        let mut taken = self.test_names();
        for role in &mut new.roles {
            role.name = Self::free_name(&role.name, &taken);
            taken.insert(role.name.clone());
        }
        let checksum = new.checksum();
        if let Some(evidence) = &mut new.evidence {
            evidence.as_found = Some(checksum);
        }
        self.routines.insert(place, new);
    }

    /// The names under which its tests are recorded.
    pub fn test_names(&self) -> BTreeSet<Name> {
        let roles = self.routines.iter().flat_map(|routine| &routine.roles);
        let of_lookups = self.lookups.iter().map(|lookup| lookup.name.clone());
        roles.map(|role| role.name.clone()).chain(of_lookups).collect()
    }

    /// The name itself, or else it with the lowest number that is not taken.
    pub fn free_name(name: &str, taken: &BTreeSet<Name>) -> Name {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end();
        let numbered = (2..).map(|number| format!("{stem} {number}"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let free = names.find(|name| !taken.contains(name.as_str()));
        free.unwrap_or_default().into()
    }
}
