//! From the meanings of single calls to a routine's roles, and the value that tells them apart.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::Effect;

use super::Meaning;
use super::calls::Call;
use crate::Routine;
use crate::script::Role;
use crate::thresholds::{CALLS_A_KIND, LEAST_CONSENSUS};

type Judged<'a> = (&'a Call, Meaning);

/// A way to tell calls apart, as Lua and as its value in each judged call.
#[derive(Clone)]
struct Key {
    code: String,
    values: Vec<u32>,
}

/// The meaning that most of them have, if it is most by far, and how many that are.
fn consensus(meanings: &[Meaning]) -> Option<(Meaning, usize)> {
    let alike = |meaning: &Meaning| meanings.iter().filter(|other| other.effect == meaning.effect).count();
    let same = |meaning: &Meaning| meanings.iter().filter(|other| *other == meaning).count();
    let usual = *meanings
        .iter()
        .max_by_key(|meaning| (alike(meaning), same(meaning), std::cmp::Reverse(**meaning)))?;
    let count = alike(&usual);
    // To call a hit harmless that was seen to hurt would send a runner into it.
    let hides_harm = usual.effect == Effect::Collects && meanings.iter().any(|other| other.effect == Effect::Hurts);
    let is_clear = count as f64 >= LEAST_CONSENSUS * meanings.len() as f64;
    (is_clear && !hides_harm).then_some((usual, count))
}

impl Key {
    fn meanings(&self, judged: &[Judged]) -> BTreeMap<u32, (Meaning, usize)> {
        let mut groups = BTreeMap::<u32, Vec<Meaning>>::new();
        for (&value, (_, meaning)) in self.values.iter().zip(judged) {
            groups.entry(value).or_default().push(*meaning);
        }
        groups
            .into_iter()
            .filter_map(|(value, meanings)| Some((value, consensus(&meanings)?)))
            .collect()
    }

    /// The calls whose meaning it gives.
    fn explained(&self, judged: &[Judged]) -> usize {
        self.meanings(judged).values().map(|(_, count)| count).sum()
    }

    fn distinct_values(&self) -> usize {
        self.values.iter().collect::<BTreeSet<_>>().len()
    }
}

/// The innermost caller, then the two innermost together, if they always lie at one depth.
fn caller_keys(judged: &[Judged]) -> Vec<Key> {
    let depth = |level: usize| {
        let usual = judged[0].0.callers.0[level].depth;
        judged
            .iter()
            .all(|(call, _)| call.callers.0[level].depth == usual)
            .then_some(usual)
    };
    let address = |call: &Call, level: usize| u32::from(call.callers.0[level].address);
    let mut keys = Vec::new();
    if let Some(inner) = depth(0) {
        let values = judged.iter().map(|(call, _)| address(call, 0)).collect();
        keys.push(Key {
            code: format!("caller(cpu, {inner})"),
            values,
        });
        if let Some(outer) = depth(1) {
            let values = judged
                .iter()
                .map(|(call, _)| address(call, 0) << 16 | address(call, 1))
                .collect();
            keys.push(Key {
                code: format!("caller(cpu, {inner}) << 16 | caller(cpu, {outer})"),
                values,
            });
        }
    }
    keys
}

/// What may index a table of the objects' kinds: an object's id, X or Y. One that is the same in all calls, such as the
/// player's own slot, tells nothing about the other object.
fn indices(judged: &[Judged], routine: &Routine) -> Vec<Key> {
    let mut indices = Vec::new();
    for side in 0..2 {
        indices.push(Key {
            code: routine.lua.shapes[side].id.clone(),
            values: judged
                .iter()
                .map(|(call, _)| call.ids[side].unwrap_or(0) as u32)
                .collect(),
        });
    }
    for (which, register) in ["cpu.x", "cpu.y"].into_iter().enumerate() {
        indices.push(Key {
            code: register.to_owned(),
            values: judged.iter().map(|(call, _)| call.indices[which].into()).collect(),
        });
    }
    indices.retain(|index| index.distinct_values() > 1);
    indices
}

/// `None` if an index leads out of RAM.
fn table_at(base: usize, index: &Key, judged: &[Judged]) -> Option<Key> {
    let mut values = Vec::new();
    for ((call, _), &offset) in judged.iter().zip(&index.values) {
        let byte = call.ram.get(base + offset as usize)?;
        values.push(u32::from(*byte));
    }
    Some(Key {
        code: format!("ram[0x{base:02X} + {}]", index.code),
        values,
    })
}

/// The simplest key that explains clearly more than the ones before it.
fn best_key(judged: &[Judged], routine: &Routine) -> Option<Key> {
    let meanings: Vec<Meaning> = judged.iter().map(|(_, meaning)| *meaning).collect();
    let mut explained = consensus(&meanings).map_or(0, |(_, count)| count);
    let mut best = None;
    for key in caller_keys(judged) {
        if key.explained(judged) > explained {
            explained = key.explained(judged);
            best = Some(key);
        }
    }
    if judged.len() - explained < 2 {
        return best;
    }
    // The caller is a fact, while a table is a guess; so a table is first asked only about what the callers leave open.
    let by_caller = best.clone().or_else(|| caller_keys(judged).into_iter().next());
    let split = by_caller.map(|by_caller| split_mixed_callers(by_caller, judged, routine));
    let split = split.filter(|key| key.explained(judged) > explained);
    split.or(best).or_else(|| table_key(judged, routine))
}

/// A table can fit by chance, so a table has to explain every call, and with few values.
fn table_key(judged: &[Judged], routine: &Routine) -> Option<Key> {
    let is_plain = |key: &Key| key.distinct_values() as f64 * CALLS_A_KIND <= judged.len() as f64;
    let bases: BTreeSet<u16> = judged.iter().flat_map(|(call, _)| &call.tables).copied().collect();
    let mut fitting = Vec::new();
    for index in indices(judged, routine) {
        let tables = bases.iter().filter_map(|&base| table_at(base.into(), &index, judged));
        fitting.extend(tables.filter(|key| is_plain(key) && key.explained(judged) == judged.len()));
    }
    fitting.into_iter().min_by_key(Key::distinct_values)
}

/// The calls of a caller that has no one meaning are told apart by a table, if one fits.
fn split_mixed_callers(by_caller: Key, judged: &[Judged], routine: &Routine) -> Key {
    let understood = by_caller.meanings(judged);
    let callers: BTreeSet<u32> = by_caller.values.iter().copied().collect();
    let mixed = callers.into_iter().filter(|caller| !understood.contains_key(caller));
    let mut key = by_caller.clone();
    // Each such caller gets a page of values of its own, below any address of code.
    for (caller, first_value) in mixed.zip((0x100..0x6000).step_by(0x100)) {
        let places: Vec<usize> = (0..judged.len()).filter(|&at| by_caller.values[at] == caller).collect();
        let its_calls: Vec<Judged> = places.iter().map(|&at| judged[at]).collect();
        let Some(table) = table_key(&its_calls, routine) else {
            continue;
        };
        for (&at, value) in places.iter().zip(table.values) {
            key.values[at] = first_value + value;
        }
        key.code = format!(
            "({}) == 0x{caller:X} and 0x{first_value:X} + {} or {}",
            by_caller.code, table.code, key.code
        );
    }
    key
}

fn role(meaning: Meaning, usual_kinds: [&'static str; 2]) -> Role {
    let ours = meaning
        .player_side
        .unwrap_or(usize::from(matches!(usual_kinds[1], "player" | "friend")));
    let other = match meaning.effect {
        Effect::Hurts | Effect::HurtsOther => "enemy",
        Effect::Collects => "item",
        Effect::Supports => "platform",
        _ if usual_kinds.contains(&"zone") => "zone",
        _ => "object",
    };
    let own = match meaning {
        Meaning {
            player_side: Some(_), ..
        }
        | Meaning {
            effect: Effect::Hurts, ..
        } => "player",
        Meaning {
            effect: Effect::HurtsOther,
            ..
        } => "shot",
        _ => "friend",
    };
    let mut kinds = [own, other];
    kinds.rotate_left(ours);
    Role {
        kinds,
        effect: meaning.effect,
        ..Role::default()
    }
}

pub(super) fn assign(routine: &mut Routine, judged: &[Judged]) {
    if judged.is_empty() {
        return;
    }
    let usual_kinds = routine.lua.kinds();
    if let Some(key) = best_key(judged, routine) {
        let mut keys_by_meaning = BTreeMap::<Meaning, Vec<u32>>::new();
        for (value, (meaning, _)) in key.meanings(judged) {
            let is_same_role = |known: &&Meaning| {
                known.effect == meaning.effect && role(**known, usual_kinds).kinds == role(meaning, usual_kinds).kinds
            };
            let known = keys_by_meaning.keys().find(is_same_role).copied();
            keys_by_meaning.entry(known.unwrap_or(meaning)).or_default().push(value);
        }
        // Calls that were never judged may be anybody's.
        routine.lua.roles[0].kinds = usual_kinds.map(|kind| match kind {
            "enemy" => "object",
            "player" => "friend",
            other => other,
        });
        for (meaning, keys) in keys_by_meaning {
            routine.lua.roles.push(Role {
                keys,
                ..role(meaning, usual_kinds)
            });
        }
        routine.lua.key = Some(key.code);
    } else if let Some((meaning, _)) = consensus(&judged.iter().map(|(_, meaning)| *meaning).collect::<Vec<_>>()) {
        routine.lua.roles = vec![role(meaning, usual_kinds)];
    }
    let effects: BTreeSet<Effect> = routine.lua.roles.iter().map(|role| role.effect).collect();
    routine.effects = effects.into_iter().collect();
}
