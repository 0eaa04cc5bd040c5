//! From the meanings of single calls to a routine's roles, and the value that tells them apart.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::{Effect, Name};
use hitscope_profile::{Formula, Operator, Register, Role, Routine};

use super::Meaning;
use super::calls::Call;

/// The share of forced hits that must bear a meaning out.
const LEAST_CONSENSUS: f64 = 0.7;
/// A table of kinds is believed only if this many calls fall on each of its values, on average.
const CALLS_A_KIND: f64 = 2.0;
/// One call that is unlike the others may be chance.
const LEAST_DISSENT: usize = 2;

type Judged<'a> = (&'a Call, Meaning);

/// A way to tell calls apart: for each judged call, the condition that it and its like meet.
#[derive(Clone)]
struct Key(Vec<Formula>);

/// Something that may index a table, with its value in each judged call.
struct Index {
    formula: Formula,
    values: Vec<usize>,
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
    fn meanings(&self, judged: &[Judged]) -> BTreeMap<&Formula, (Meaning, usize)> {
        let mut groups = BTreeMap::<&Formula, Vec<Meaning>>::new();
        for (condition, (_, meaning)) in self.0.iter().zip(judged) {
            groups.entry(condition).or_default().push(*meaning);
        }
        groups
            .into_iter()
            .filter_map(|(condition, meanings)| Some((condition, consensus(&meanings)?)))
            .collect()
    }

    /// The calls whose meaning it gives.
    fn explained(&self, judged: &[Judged]) -> usize {
        self.meanings(judged).values().map(|(_, count)| count).sum()
    }

    fn distinct_values(&self) -> usize {
        self.0.iter().collect::<BTreeSet<_>>().len()
    }
}

/// The innermost caller, then the two innermost together, if they always lie at one depth.
fn caller_keys(judged: &[Judged]) -> Vec<Key> {
    let has_one_depth = |level: usize| {
        let usual = judged[0].0.callers.0[level].depth;
        judged.iter().all(|(call, _)| call.callers.0[level].depth == usual)
    };
    let counts = (1..=2).take_while(|count| has_one_depth(count - 1));
    let key = |count: usize| {
        let conditions = judged.iter().filter_map(|(call, _)| call.callers.condition(count));
        Key(conditions.collect())
    };
    counts.map(key).collect()
}

/// What may index a table of the objects' kinds: an object's id, X or Y. One that is the same in all calls, such as the
/// player's own slot, tells nothing about the other object.
fn indices(judged: &[Judged], routine: &Routine) -> Vec<Index> {
    let mut indices = Vec::new();
    for (side, id) in [&routine.a.id, &routine.b.id].into_iter().enumerate() {
        let values = judged
            .iter()
            .map(|(call, _)| call.ids[side].unwrap_or(0) as usize)
            .collect();
        indices.extend(id.clone().map(|formula| Index { formula, values }));
    }
    for (which, register) in [Register::X, Register::Y].into_iter().enumerate() {
        indices.push(Index {
            formula: Formula::Register(register),
            values: judged.iter().map(|(call, _)| call.indices[which].into()).collect(),
        });
    }
    indices.retain(|index| index.values.iter().any(|value| *value != index.values[0]));
    indices
}

/// `None` if an index leads out of RAM.
fn table_at(base: u16, index: &Index, judged: &[Judged]) -> Option<Key> {
    let entry = Formula::byte_at(Formula::Number(base.into()) + index.formula.clone());
    let mut conditions = Vec::new();
    for ((call, _), &offset) in judged.iter().zip(&index.values) {
        let byte = call.ram.get(usize::from(base) + offset)?;
        conditions.push(entry.clone().with(Operator::Equals, i32::from(*byte)));
    }
    Some(Key(conditions))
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
    if judged.len() - explained < LEAST_DISSENT {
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
        let tables = bases.iter().filter_map(|&base| table_at(base, &index, judged));
        fitting.extend(tables.filter(|key| is_plain(key) && key.explained(judged) == judged.len()));
    }
    fitting.into_iter().min_by_key(Key::distinct_values)
}

/// The calls of a caller that has no one meaning are told apart by a table, if one fits.
fn split_mixed_callers(by_caller: Key, judged: &[Judged], routine: &Routine) -> Key {
    let understood = by_caller.meanings(judged);
    let callers: BTreeSet<&Formula> = by_caller.0.iter().collect();
    let mut key = by_caller.clone();
    for caller in callers {
        let places: Vec<usize> = (0..judged.len()).filter(|&at| by_caller.0[at] == *caller).collect();
        let alike = understood.get(caller).map_or(0, |&(_, count)| count);
        if places.len() - alike < LEAST_DISSENT {
            continue;
        }
        let its_calls: Vec<Judged> = places.iter().map(|&at| judged[at]).collect();
        let Some(table) = table_key(&its_calls, routine) else {
            continue;
        };
        for (&at, entry) in places.iter().zip(table.0) {
            key.0[at] = caller.clone().with(Operator::And, entry);
        }
    }
    key
}

fn role(meaning: Meaning, usual_kinds: &[Name; 2]) -> Role {
    let usual_side = usize::from(matches!(&*usual_kinds[1], "player" | "friend"));
    let other = match meaning.effect {
        Effect::Hurts | Effect::HurtsOther => "enemy",
        Effect::Collects => "item",
        Effect::Supports => "platform",
        _ if usual_kinds.contains(&"zone".into()) => "zone",
        _ => "object",
    };
    let own = match meaning.effect {
        _ if meaning.player_side.is_some() => "player",
        Effect::Hurts => "player",
        Effect::HurtsOther => "shot",
        _ => "friend",
    };
    let mut kinds = [own.into(), other.into()];
    kinds.rotate_left(meaning.player_side.unwrap_or(usual_side));
    Role {
        when: None,
        name: Name::default(),
        effect: meaning.effect,
        kinds,
    }
}

/// A condition that the routine had before holds for each of its new roles.
pub(super) fn assign(routine: &mut Routine, judged: &[Judged]) {
    let guard = routine.roles[0].when.take();
    replace_roles(routine, judged);
    let Some(guard) = guard else { return };
    for role in &mut routine.roles {
        role.when = Some(match role.when.take() {
            Some(own) => guard.clone().with(Operator::And, own),
            None => guard.clone(),
        });
    }
}

fn replace_roles(routine: &mut Routine, judged: &[Judged]) {
    if judged.is_empty() {
        return;
    }
    let mut usual = routine.roles[0].clone();
    let Some(key) = best_key(judged, routine) else {
        let meanings: Vec<Meaning> = judged.iter().map(|(_, meaning)| *meaning).collect();
        if let Some((meaning, _)) = consensus(&meanings) {
            routine.roles = vec![role(meaning, &usual.kinds)];
        }
        return;
    };
    let mut conditions = BTreeMap::<(Effect, [Name; 2]), Formula>::new();
    for (condition, (meaning, _)) in key.meanings(judged) {
        let known = conditions.entry((meaning.effect, role(meaning, &usual.kinds).kinds));
        known
            .and_modify(|when| *when = when.clone().with(Operator::Or, condition.clone()))
            .or_insert_with(|| condition.clone());
    }
    routine.roles.clear();
    for ((effect, kinds), when) in conditions {
        routine.roles.push(Role {
            when: Some(when),
            name: Name::default(),
            effect,
            kinds,
        });
    }
    // Calls that were never judged may be anybody's.
    usual.kinds = usual.kinds.map(|kind| match &*kind {
        "enemy" => "object".into(),
        "player" => "friend".into(),
        _ => kind,
    });
    routine.roles.push(usual);
}
