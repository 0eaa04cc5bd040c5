//! The names under which a state is stored are a promise to users, whatever the code calls its fields.

mod common;

use std::collections::BTreeSet;

use hitscope_core::BOARDS;
use serde_json::Value;

fn add_paths(path: &str, value: &Value, paths: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                add_paths(&format!("{path}.{name}"), field, paths);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                add_paths(path, item, paths);
            }
        }
        _ => drop(paths.insert(path.to_owned())),
    }
}

/// Lines are only ever added to the list.
#[test]
fn the_stored_names_are_those_of_the_schema() {
    let mut stored = BTreeSet::new();
    let cartridges = BOARDS.iter().map(|board| common::after(board.mapper, 0, true, &[]));
    let disk = common::console(include_bytes!("../../../roms-test/lab/lab.fds"));
    for mut console in cartridges.chain([disk]) {
        add_paths("", &serde_json::to_value(console.snapshot()).unwrap(), &mut stored);
    }
    let listed: BTreeSet<String> = include_str!("state-schema.txt").lines().map(str::to_owned).collect();
    let lost: Vec<_> = listed.difference(&stored).collect();
    assert!(lost.is_empty(), "keep these names with #[serde(rename)]: {lost:#?}");
    let new: Vec<_> = stored.difference(&listed).collect();
    assert!(
        new.is_empty(),
        "give these a #[serde(default)], and add them to state-schema.txt: {new:#?}"
    );
}
