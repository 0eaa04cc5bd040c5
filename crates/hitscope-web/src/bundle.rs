//! All that a page holds of a play. It is read only by the player in the same page, so it has no version.

use anyhow::Result;
use hitscope_collide::{Contacts, Effect, Rgba};
use hitscope_formats::Take;
use hitscope_overlay::{Mark, effect_color};
use hitscope_session::{FrameRecord, Host};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::Scenes;

#[derive(Default, Serialize, Deserialize)]
pub struct Bundle {
    pub name: String,
    pub crc32: u32,
    pub rom: Option<ByteBuf>,
    pub take: Take,
    /// As its file has it.
    pub profile: Option<String>,
    /// What Lua scripts showed, which the page cannot run.
    pub scenes: Scenes,
    pub events: Vec<Event>,
}

/// A point of the timeline: a contact that begins, or a harm that is explained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Whose picture shows it.
    pub frame: u64,
    pub title: String,
    pub color: Rgba,
    /// The answer to "why", a sentence to a line, and what it draws. A mere contact has neither.
    pub details: Vec<String>,
    pub marks: Vec<Mark>,
}

impl Event {
    /// The contacts that begin in a frame, but for those that only support something.
    pub fn contacts_in(record: &FrameRecord, contacts: &mut Contacts, host: &Host) -> Vec<Self> {
        let mut events = Vec::new();
        for change in contacts.update(record.note.frame, &record.tests) {
            let test = change.test;
            let effect = host.effects.of(&test);
            if change.began && effect != Effect::Supports && !(test.involves_tile() && effect == Effect::Unknown) {
                events.push(Self {
                    frame: test.frame + 1,
                    title: format!("{} hit {} ({})", test.a.object, test.b.object, effect.phrase()),
                    color: effect_color(effect),
                    details: Vec::new(),
                    marks: Vec::new(),
                });
            }
        }
        events
    }
}

impl Bundle {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(rmp_serde::to_vec_named(self)?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(rmp_serde::from_slice(bytes)?)
    }
}
