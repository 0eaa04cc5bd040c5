//! Choosing a file, or one ROM of an archive.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Modal, ScrollArea, Ui};
use hitscope_runtime::files::has_extension;

use crate::command::Command;
use crate::widgets::field;

/// What is done with the file that is chosen.
pub type Purpose = fn(PathBuf) -> Command;

/// On Linux the dialog is the desktop portal's, or else zenity's.
pub fn desktop_has_dialog() -> bool {
    let portal = Path::new("/usr/share/dbus-1/services/org.freedesktop.portal.Desktop.service");
    let has_portal = portal.exists() && std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some();
    !cfg!(target_os = "linux") || has_portal || which::which("zenity").is_ok()
}

/// Our own file dialog, for a desktop that has none.
struct FileDialog {
    title: String,
    purpose: Purpose,
    extensions: Vec<String>,
    /// The folder that is listed, or whatever the user is typing.
    typed: String,
    /// Each entry's label and path.
    entries: Vec<(String, PathBuf)>,
}

impl FileDialog {
    fn list(&mut self, folder: PathBuf) {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        self.typed = folder.display().to_string();
        self.entries.clear();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            let name = entry.file_name().to_string_lossy().into_owned();
            if path.is_dir() && !name.starts_with('.') {
                self.entries.push((name + "/", path));
            } else if self.extensions.iter().any(|extension| has_extension(&path, extension)) {
                self.entries.push((name, path));
            }
        }
        self.entries
            .sort_by_key(|(label, _)| (!label.ends_with('/'), label.to_lowercase()));
        if let Some(parent) = folder.parent() {
            self.entries.insert(0, ("../".into(), parent.to_owned()));
        }
    }

    /// Returns the file, once one is chosen.
    fn show(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        ui.heading(&self.title);
        let mut chosen =
            field(ui, &mut self.typed, "a folder or a file, then Enter", 520.0).then(|| PathBuf::from(&self.typed));
        let list = ScrollArea::vertical()
            .max_height(360.0)
            .min_scrolled_height(360.0)
            .auto_shrink(false);
        list.show_rows(ui, 18.0, self.entries.len(), |ui, rows| {
            for (label, path) in &self.entries[rows] {
                if ui.selectable_label(false, label).clicked() {
                    chosen = Some(path.clone());
                }
            }
        });
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        if let Some(folder) = chosen.take_if(|path| path.is_dir()) {
            self.list(folder);
        }
        chosen
    }
}

#[derive(Default)]
pub struct Dialogs {
    /// Whether to try the desktop's own file dialog first.
    pub asks_desktop: bool,
    own: Option<FileDialog>,
    archive: Option<(PathBuf, Vec<String>)>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.own.is_some() || self.archive.is_some()
    }

    /// Returns the command for the file, if the desktop's dialog gave one. From our own it comes later.
    pub fn choose_file(
        &mut self,
        what: &str,
        extensions: &[&str],
        folder: Option<PathBuf>,
        purpose: Purpose,
    ) -> Option<Command> {
        if self.asks_desktop {
            // Filters are case-sensitive on Linux.
            let both_cases = |extension: &&str| [extension.to_string(), extension.to_uppercase()];
            let patterns: Vec<String> = extensions.iter().flat_map(both_cases).collect();
            return rfd::FileDialog::new()
                .add_filter(what, &patterns)
                .pick_file()
                .map(purpose);
        }
        let extensions = extensions.iter().map(|extension| extension.to_string()).collect();
        let mut dialog = FileDialog {
            title: what.to_owned(),
            purpose,
            extensions,
            typed: String::new(),
            entries: Vec::new(),
        };
        dialog.list(folder.unwrap_or_else(|| ".".into()));
        self.own = Some(dialog);
        None
    }

    pub fn choose_member(&mut self, archive: PathBuf, members: Vec<String>) {
        self.archive = Some((archive, members));
    }

    pub fn show(&mut self, context: &Context, commands: &mut Vec<Command>) {
        if let Some(dialog) = &mut self.own {
            let modal = Modal::new(Id::new("file")).show(context, |ui| dialog.show(ui));
            let is_done = modal.should_close() || modal.inner.is_some();
            commands.extend(modal.inner.map(dialog.purpose));
            if is_done {
                self.own = None;
            }
        }
        let Some((archive, members)) = &self.archive else {
            return;
        };
        let modal = Modal::new(Id::new("archive")).show(context, |ui| {
            ui.heading("This archive holds several ROMs");
            let list = ScrollArea::vertical().max_height(400.0);
            list.show(ui, |ui| {
                members
                    .iter()
                    .filter(|member| ui.button(*member).clicked())
                    .last()
                    .cloned()
            })
            .inner
        });
        let is_done = modal.should_close() || modal.inner.is_some();
        commands.extend(modal.inner.map(|member| Command::OpenMember {
            archive: archive.clone(),
            member,
        }));
        if is_done {
            self.archive = None;
        }
    }
}
