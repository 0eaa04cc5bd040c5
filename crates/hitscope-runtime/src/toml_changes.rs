//! Changing a TOML file that a user may have edited. Only the values that differ are touched, so comments, order and other
//! keys stay.

use anyhow::Result;
use toml_edit::visit_mut::{VisitMut, visit_table_mut};
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// `before` is what `text` means, and `after` what it is to mean. Both are as hitscope would write them.
pub(crate) fn rewrite(text: &str, before: &str, after: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let before: DocumentMut = before.parse()?;
    let after: DocumentMut = after.parse()?;
    carry_changes(document.as_table_mut(), before.as_table(), after.as_table());
    Unplacer.visit_document_mut(&mut document);
    Ok(document.to_string())
}

/// Tables remember their place in the file that they came from, and would be sorted by it among the user's.
struct Unplacer;

impl VisitMut for Unplacer {
    fn visit_table_mut(&mut self, table: &mut Table) {
        table.set_position(None);
        visit_table_mut(self, table);
    }
}

/// Makes in the user's `table` the changes that lead from `before` to `after`.
fn carry_changes(table: &mut dyn TableLike, before: &dyn TableLike, after: &dyn TableLike) {
    for (key, _) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
        table.remove(key);
    }
    for (key, new) in after.iter() {
        match (table.get_mut(key), before.get(key)) {
            (Some(item), Some(old)) => carry_change(item, old, new),
            _ => drop(table.insert(key, new.clone())),
        }
    }
}

fn carry_change(item: &mut Item, before: &Item, after: &Item) {
    if let (Some(table), Some(old), Some(new)) =
        (item.as_table_like_mut(), before.as_table_like(), after.as_table_like())
    {
        return carry_changes(table, old, new);
    }
    match (item, before, after) {
        (Item::ArrayOfTables(tables), Item::ArrayOfTables(old), Item::ArrayOfTables(new)) if old.len() <= new.len() => {
            for (table, (old, new)) in tables.iter_mut().zip(old.iter().zip(new)) {
                carry_changes(table, old, new);
            }
            tables.extend(new.iter().skip(old.len()).cloned());
        }
        (Item::Value(value), Item::Value(old), Item::Value(new)) => {
            if old.to_string() != new.to_string() {
                let comments = value.decor().clone();
                *value = new.clone();
                *value.decor_mut() = comments;
            }
        }
        (item, ..) => *item = after.clone(),
    }
}
