//! The real window: winit's events in, and egui's drawing out.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use egui::{ColorImage, TextureHandle, TextureOptions, ViewportId};
use egui_wgpu::winit::Painter;
use egui_wgpu::{RendererOptions, SurfaceConfig, WgpuConfiguration};
use gilrs::Gilrs;
use hitscope_core::{HEIGHT, WIDTH};
use hitscope_runtime::Severity;
use hitscope_runtime::saves::Folders;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::audio::Audio;
use crate::dialogs::desktop_has_dialog;
use crate::{App, Launch, input};

const SOUND_RETRY: Duration = Duration::from_secs(3);

/// Runs until the window is closed. Returns false at once if there is no display.
pub fn open_window(launch: Launch) -> Result<bool> {
    let Ok(event_loop) = EventLoop::new() else {
        return Ok(false);
    };
    let mut app = App::new(launch, Folders::of_user())?;
    app.dialogs.asks_desktop = desktop_has_dialog();
    let audio = Audio::open().inspect_err(|error| {
        eprintln!("hitscope: running without sound: {error}");
        app.player
            .say(Severity::Notice, "No sound device was found, so the game runs silent.");
    });
    let mut shell = Shell {
        app,
        surface: None,
        audio: audio.ok(),
        retry_sound_at: Instant::now() + SOUND_RETRY,
        gamepads: Gilrs::new().ok(),
        failure: None,
    };
    let ran = event_loop.run_app(&mut shell);
    shell.app.close()?;
    ran?;
    shell.failure.map_or(Ok(true), Err)
}

struct Surface {
    window: Arc<Window>,
    painter: Painter,
    /// The size that the painter has been told.
    size: PhysicalSize<u32>,
    egui: egui_winit::State,
    picture: TextureHandle,
    title: String,
}

struct Shell {
    app: App,
    surface: Option<Surface>,
    audio: Option<Audio>,
    retry_sound_at: Instant,
    gamepads: Option<Gilrs>,
    failure: Option<anyhow::Error>,
}

impl Surface {
    fn new(event_loop: &ActiveEventLoop, app: &mut App) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("hitscope")
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let context = egui::Context::default();
        let configuration = WgpuConfiguration {
            surface: SurfaceConfig::LOW_LATENCY,
            ..Default::default()
        };
        let options = RendererOptions {
            dithering: false,
            ..Default::default()
        };
        let mut painter = pollster::block_on(Painter::new(context.clone(), configuration, false, options));
        pollster::block_on(painter.set_window(ViewportId::ROOT, Some(window.clone())))
            .context("no graphics driver works; on Debian, install mesa-vulkan-drivers")?;
        let blank = ColorImage::filled([WIDTH, HEIGHT], egui::Color32::BLACK);
        let picture = context.load_texture("picture", blank, TextureOptions::NEAREST);
        app.desk.picture = picture.id();
        let scale = Some(window.scale_factor() as f32);
        let largest = painter.max_texture_side();
        Ok(Self {
            egui: egui_winit::State::new(context, ViewportId::ROOT, &window, scale, None, largest),
            size: PhysicalSize::default(),
            window,
            painter,
            picture,
            title: String::new(),
        })
    }

    /// One turn of the app. Returns how soon it wants the next.
    fn turn(&mut self, app: &mut App) -> Duration {
        let context = self.egui.egui_ctx().clone();
        let mut raw = self.egui.take_egui_input(&self.window);
        raw.predicted_dt = 0.0; // egui would take it off the time until the next frame.
        let output = context.run_ui(raw, |ui| {
            app.update(ui);
            let canvas = app.transport.picture(&app.player, &app.settings);
            let image = ColorImage::from_rgba_premultiplied([WIDTH, HEIGHT], canvas.pixels.as_flattened());
            self.picture.set_partial([0, 0], image, TextureOptions::NEAREST);
        });
        self.egui.handle_platform_output(&self.window, output.platform_output);
        let viewport = output.viewport_output.into_values().next();
        let delay = viewport
            .as_ref()
            .map_or(Duration::ZERO, |viewport| viewport.repaint_delay);
        let commands = viewport.into_iter().flat_map(|viewport| viewport.commands);
        egui_winit::process_viewport_commands(
            &context,
            &mut Default::default(),
            commands,
            &self.window,
            &mut Vec::new(),
        );
        let title = format!("{} - hitscope", app.player.session.game().info.name);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }

        self.follow_size();
        let scale = output.pixels_per_point;
        let meshes = context.tessellate(output.shapes, scale);
        let black = [0.0, 0.0, 0.0, 1.0];
        let textures = &output.textures_delta;
        self.painter.paint_and_update_textures(
            ViewportId::ROOT,
            scale,
            black,
            &meshes,
            textures,
            Vec::new(),
            &self.window,
        );
        delay
    }

    /// The window may have its new size before the event that tells of it has come. A minimised one has none.
    fn follow_size(&mut self) {
        let size = self.window.inner_size();
        if let (Some(width), Some(height)) = (NonZeroU32::new(size.width), NonZeroU32::new(size.height))
            && size != self.size
        {
            self.painter.on_window_resized(ViewportId::ROOT, width, height);
            self.size = size;
        }
    }
}

impl Shell {
    fn play_sound(&mut self) {
        if self.audio.take_if(|audio| audio.is_lost()).is_some() {
            self.app.player.say(
                Severity::Warning,
                "The sound device has gone; the game goes on without it.",
            );
        }
        if self.audio.is_none() && self.retry_sound_at <= Instant::now() {
            self.audio = Audio::open().ok();
            self.retry_sound_at = Instant::now() + SOUND_RETRY;
        }
        let samples = std::mem::take(&mut self.app.transport.sound);
        if let Some(audio) = &mut self.audio {
            let rate = audio.play(&samples, self.app.settings.volume.clamp(0.0, 1.0));
            self.app.player.session.set_sample_rate(rate);
        }
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) {
        let Some(surface) = &mut self.surface else {
            return;
        };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let began = Instant::now();
                self.app.desk.gamepads = self.gamepads.as_mut().map_or_else(Vec::new, input::poll_gamepads);
                let delay = surface.turn(&mut self.app);
                self.play_sound();
                event_loop.set_control_flow(
                    began
                        .checked_add(delay)
                        .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
                );
                if self.app.wants_quit {
                    event_loop.exit();
                }
            }
            event => {
                if surface.egui.on_window_event(&surface.window, &event).repaint {
                    surface.window.request_redraw();
                }
            }
        }
    }
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.surface.is_some() {
            return;
        }
        match Surface::new(event_loop, &mut self.app) {
            Ok(surface) => self.surface.insert(surface).window.request_redraw(),
            Err(error) => {
                self.failure = Some(error);
                event_loop.exit();
            }
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(surface)) = (cause, &self.surface) {
            event_loop.set_control_flow(ControlFlow::Wait);
            surface.window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.handle(event_loop, event);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.surface = None; // It must go before the display connection does.
    }
}
