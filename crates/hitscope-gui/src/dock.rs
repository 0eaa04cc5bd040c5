//! Where the panels are.

use egui::{Color32, Response, Ui, Visuals, WidgetInfo, WidgetText, WidgetType};
use egui_tiles::{
    Behavior, Container, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use crate::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tab {
    Game,
    Inspect,
    Why,
    /// Settings 1 may have the panels that these two took in.
    #[serde(alias = "Filters")]
    Tests,
    #[serde(alias = "Movie")]
    Branches,
    Findings,
    Timeline,
    Practice,
    Compare,
    Map,
    Input,
    Sweep,
    Search,
    Clip,
    Scripts,
    Debugger,
    Trace,
    Memory,
    Values,
    Video,
    States,
    Settings,
    Help,
}

impl Tab {
    pub fn title(self) -> String {
        match self {
            Self::Values => "RAM search".into(),
            Self::Branches => "Takes".into(),
            _ => format!("{self:?}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Playing,
    Inspecting,
    Practising,
    Routing,
    Scripting,
}

impl Layout {
    /// Each with the panels that its kind of user needs.
    pub const WITH_PANELS: [(Self, &[Tab]); 5] = {
        use Tab::*;
        [
            (Self::Playing, &[States, Clip]),
            (Self::Inspecting, &[Why, Inspect, Tests, Findings, Timeline]),
            (Self::Practising, &[Practice, Compare, Map]),
            (Self::Routing, &[Input, Branches, Sweep, Search]),
            (Self::Scripting, &[Scripts, Debugger, Trace, Memory, Values, Video]),
        ]
    };
}

/// It is kept in the settings as JSON. A text that does not read gives the usual layout.
#[derive(Serialize, Deserialize)]
pub struct Dock {
    /// If not, the game fills the window.
    pub is_open: bool,
    tree: Tree<Tab>,
}

fn group(tiles: &mut Tiles<Tab>, tabs: &[Tab]) -> TileId {
    let panes = tabs.iter().map(|&tab| tiles.insert_pane(tab)).collect();
    tiles.insert_tab_tile(panes)
}

/// The first part gets `share` of the room.
fn split(tiles: &mut Tiles<Tab>, direction: LinearDir, parts: [TileId; 2], share: f32) -> TileId {
    tiles.insert_container(Linear::new_binary(direction, parts, share))
}

fn tree_of(layout: Layout) -> Tree<Tab> {
    use LinearDir::{Horizontal, Vertical};
    use Tab::*;

    let mut tiles = Tiles::default();
    let game = group(&mut tiles, &[Game]);
    let root = match layout {
        Layout::Playing => game,
        Layout::Inspecting => {
            let side = group(&mut tiles, &[Inspect, Why, Tests, Findings, Scripts]);
            let top = split(&mut tiles, Horizontal, [game, side], 0.6);
            let timeline = group(&mut tiles, &[Timeline]);
            split(&mut tiles, Vertical, [top, timeline], 0.72)
        }
        Layout::Practising => {
            let side = group(&mut tiles, &[Practice, Why, Findings, Compare, Map]);
            split(&mut tiles, Horizontal, [game, side], 0.6)
        }
        Layout::Routing => {
            let side = group(&mut tiles, &[Why, Sweep, Search, Branches]);
            let top = split(&mut tiles, Horizontal, [game, side], 0.59);
            let timeline = group(&mut tiles, &[Timeline]);
            let right = split(&mut tiles, Vertical, [top, timeline], 0.7);
            let input = group(&mut tiles, &[Input]);
            split(&mut tiles, Horizontal, [input, right], 0.3)
        }
        Layout::Scripting => {
            let below = group(&mut tiles, &[Scripts, Tests, Timeline]);
            let left = split(&mut tiles, Vertical, [game, below], 0.55);
            let code = group(&mut tiles, &[Debugger, Trace]);
            let data = group(&mut tiles, &[Memory, Values, Video]);
            let right = split(&mut tiles, Horizontal, [code, data], 0.53);
            split(&mut tiles, Horizontal, [left, right], 0.27)
        }
    };
    Tree::new("dock", root, tiles)
}

impl Dock {
    pub fn arranged(layout: Layout) -> Self {
        Self {
            is_open: layout != Layout::Playing,
            tree: tree_of(layout),
        }
    }

    pub fn from_text(text: Option<&str>) -> Self {
        let stored = text.and_then(|text| serde_json::from_str::<Self>(text).ok());
        let usable = stored.filter(|dock| dock.tree.root.is_some() && dock.tree.tiles.find_pane(&Tab::Game).is_some());
        let mut dock = usable.unwrap_or_else(|| Self::arranged(Layout::Playing));
        for (pane, tab) in dock.panes() {
            if dock.tree.tiles.find_pane(&tab) != Some(pane) {
                dock.tree.remove_recursively(pane);
            }
        }
        dock
    }

    /// In the order in which they were added.
    fn panes(&self) -> Vec<(TileId, Tab)> {
        let tiles = &self.tree.tiles;
        let mut panes: Vec<_> = tiles
            .tile_ids()
            .filter_map(|id| Some((id, *tiles.get_pane(&id)?)))
            .collect();
        panes.sort_by_key(|(id, _)| id.0);
        panes
    }

    pub fn to_text(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }

    fn has_only_the_game(&self) -> bool {
        self.tree.tiles.tiles().filter(|tile| tile.is_pane()).count() == 1
    }

    pub fn toggle(&mut self) {
        self.is_open = !self.is_open;
        if self.is_open && self.has_only_the_game() {
            *self = Self::arranged(Layout::Inspecting);
        }
    }

    pub fn is_showing(&self, tab: Tab) -> bool {
        let pane = self.tree.tiles.find_pane(&tab);
        self.is_open && pane.is_some_and(|pane| self.tree.active_tiles().contains(&pane))
    }

    pub fn hide(&mut self, tab: Tab) {
        if let Some(pane) = self.tree.tiles.find_pane(&tab) {
            self.tree.remove_recursively(pane);
        }
    }

    pub fn show(&mut self, tab: Tab) {
        self.is_open = true;
        if self.has_only_the_game() && tab != Tab::Timeline {
            self.tree = tree_of(match tab {
                Tab::Input | Tab::Branches | Tab::Sweep | Tab::Search => Layout::Routing,
                Tab::Practice | Tab::Compare | Tab::Map | Tab::Help | Tab::Settings => Layout::Practising,
                Tab::Debugger | Tab::Trace | Tab::Memory | Tab::Values => Layout::Scripting,
                _ => Layout::Inspecting,
            });
        }
        if self.tree.tiles.find_pane(&tab).is_none() {
            self.add(tab);
        }
        self.tree.make_active(|_, tile| *tile == Tile::Pane(tab));
    }

    /// The tab bar that other panels join: the first without a panel that is used beside them.
    fn side_group(&self) -> Option<TileId> {
        let tiles = &self.tree.tiles;
        let group_of = |tab: &Tab| tiles.parent_of(tiles.find_pane(tab)?);
        let reserved: Vec<TileId> = [Tab::Game, Tab::Timeline, Tab::Input]
            .iter()
            .filter_map(group_of)
            .collect();
        let mut groups = self.panes().into_iter().filter_map(|(pane, _)| tiles.parent_of(pane));
        groups.find(|group| !reserved.contains(group))
    }

    fn add(&mut self, tab: Tab) {
        let side = self.side_group().filter(|_| !matches!(tab, Tab::Timeline | Tab::Input));
        let tiles = &mut self.tree.tiles;
        let pane = tiles.insert_pane(tab);
        if let Some(Tile::Container(Container::Tabs(tabs))) = side.and_then(|side| tiles.get_mut(side)) {
            tabs.add_child(pane);
            return;
        }
        let new = tiles.insert_tab_tile(vec![pane]);
        self.tree.root = Some(match (self.tree.root, tab) {
            (None, _) => new,
            (Some(root), Tab::Timeline) => split(tiles, LinearDir::Vertical, [root, new], 0.72),
            (Some(root), Tab::Input) => split(tiles, LinearDir::Horizontal, [new, root], 0.3),
            (Some(root), _) => split(tiles, LinearDir::Horizontal, [root, new], 0.62),
        });
    }

    /// Calls `draw` for each panel that is on screen.
    pub fn ui(&mut self, ui: &mut Ui, draw: &mut dyn FnMut(&mut Ui, Tab)) {
        if self.is_open && !self.has_only_the_game() {
            let in_front = self.tree.active_tiles();
            self.tree.ui(&mut Frames { draw, in_front }, ui);
        } else {
            self.is_open = false;
            draw(ui, Tab::Game);
        }
    }
}

/// How the tab bars look and behave.
struct Frames<'a> {
    draw: &'a mut dyn FnMut(&mut Ui, Tab),
    in_front: Vec<TileId>,
}

impl Behavior<Tab> for Frames<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, tab: &mut Tab) -> UiResponse {
        ui.painter().rect_filled(ui.max_rect(), 0.0, ui.visuals().panel_fill);
        // With an id of its own, a panel keeps its scroll and its open sections when it is moved.
        let panel = egui::UiBuilder::new().id(egui::Id::new(("panel", tab.title())));
        ui.scope_builder(panel, |ui| (self.draw)(ui, *tab));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, tab: &Tab) -> WidgetText {
        tab.title().into()
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<Tab>, tile: TileId, response: Response) -> Response {
        if let Some(tab) = tiles.get_pane(&tile) {
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, tab.title()));
        }
        response
    }

    /// Only the tab in front has a cross, which leaves room for more tabs.
    fn is_tab_closable(&self, tiles: &Tiles<Tab>, tile: TileId) -> bool {
        self.in_front.contains(&tile) && tiles.get_pane(&tile).is_some_and(|tab| *tab != Tab::Game)
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions {
            all_panes_must_have_tabs: true,
            ..Default::default()
        }
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        3.0
    }

    fn min_size(&self) -> f32 {
        80.0
    }

    fn tab_bar_color(&self, visuals: &Visuals) -> Color32 {
        visuals.extreme_bg_color
    }

    fn tab_text_color(&self, visuals: &Visuals, _: &Tiles<Tab>, _: TileId, state: &TabState) -> Color32 {
        if state.active {
            theme::ACCENT
        } else {
            visuals.text_color()
        }
    }
}
