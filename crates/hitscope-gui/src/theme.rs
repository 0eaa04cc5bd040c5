use egui::{Color32, Context, Theme};

pub const ACCENT: Color32 = Color32::from_rgb(79, 216, 192);
pub const HIT: Color32 = Color32::from_rgb(255, 240, 0);
pub const WARNING: Color32 = Color32::from_rgb(255, 190, 80);
pub const ERROR: Color32 = Color32::from_rgb(255, 110, 110);
/// In the input editor and the timeline.
pub const PLAYED: Color32 = Color32::from_rgb(24, 40, 38);
pub const LAG: Color32 = Color32::from_rgb(62, 30, 36);
pub const SELECTED: Color32 = Color32::from_rgb(44, 62, 100);
pub const PRESSED: Color32 = Color32::from_rgb(52, 116, 190);
pub const STAGE: Color32 = Color32::from_rgb(8, 10, 14);

pub fn color([red, green, blue, alpha]: [u8; 4]) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(22, 27, 36);
        visuals.window_fill = Color32::from_rgb(28, 34, 45);
        visuals.extreme_bg_color = Color32::from_rgb(13, 16, 22);
        visuals.faint_bg_color = Color32::from_rgb(29, 35, 46);
        visuals.selection.bg_fill = Color32::from_rgb(26, 92, 86);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(42, 51, 66);
        visuals.widgets.inactive.weak_bg_fill = visuals.widgets.inactive.bg_fill;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(196, 205, 218);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_rgb(214, 222, 232);
        visuals.hyperlink_color = ACCENT;
        visuals.striped = true;
        style.spacing.item_spacing = egui::vec2(8.0, 5.0);
        style.interaction.selectable_labels = false;
    });
}
