//! The real window: winit's events in, and egui over a pixels surface out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use egui::ViewportId;
use gilrs::Gilrs;
use hitscope_core::{HEIGHT, WIDTH};
use hitscope_runtime::Severity;
use hitscope_runtime::saves::Folders;
use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::audio::Audio;
use crate::{App, Launch, input};

const SOUND_RETRY: Duration = Duration::from_secs(3);

/// Runs until the window is closed. Returns false at once if there is no display.
pub fn open_window(launch: Launch) -> Result<bool> {
    let Ok(event_loop) = EventLoop::new() else {
        return Ok(false);
    };
    let mut app = App::new(launch, Folders::of_user())?;
    app.dialogs.asks_desktop = true;
    let audio = Audio::open().inspect_err(|error| {
        eprintln!("hitscope: running without sound: {error}");
        app.player
            .say(Severity::Notice, "No sound device was found, so the game runs silent.");
    });
    let mut shell = Shell {
        app,
        surface: None,
        audio: audio.ok(),
        retry_sound_at: None,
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
    pixels: Pixels<'static>,
    egui: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    title: String,
}

struct Shell {
    app: App,
    surface: Option<Surface>,
    audio: Option<Audio>,
    retry_sound_at: Option<Instant>,
    gamepads: Option<Gilrs>,
    failure: Option<anyhow::Error>,
}

impl Surface {
    fn new(event_loop: &ActiveEventLoop, app: &mut App) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("hitscope")
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let size = window.inner_size();
        // egui blends in gamma space, so neither texture may be an sRGB one.
        let pixels = PixelsBuilder::new(
            WIDTH as u32,
            HEIGHT as u32,
            SurfaceTexture::new(size.width.max(1), size.height.max(1), window.clone()),
        )
        .texture_format(wgpu::TextureFormat::Rgba8Unorm)
        .surface_texture_format(wgpu::TextureFormat::Bgra8Unorm)
        .build()
        .context("no graphics driver works; on Debian, install mesa-vulkan-drivers")?;
        let largest = pixels.device().limits().max_texture_dimension_2d as usize;
        let egui = egui_winit::State::new(
            egui::Context::default(),
            ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(largest),
        );
        let mut renderer = egui_wgpu::Renderer::new(
            pixels.device(),
            pixels.surface_texture_format(),
            egui_wgpu::RendererOptions {
                dithering: false,
                ..Default::default()
            },
        );
        app.desk.picture = renderer.register_native_texture(
            pixels.device(),
            &pixels.texture().create_view(&Default::default()),
            wgpu::FilterMode::Nearest,
        );
        Ok(Self {
            window,
            pixels,
            egui,
            renderer,
            title: String::new(),
        })
    }

    /// One turn of the app. Returns how soon it wants the next.
    fn turn(&mut self, app: &mut App) -> Result<Duration> {
        let context = self.egui.egui_ctx().clone();
        let mut raw = self.egui.take_egui_input(&self.window);
        raw.predicted_dt = 0.0; // egui would take it off the time until the next frame.
        let output = context.run_ui(raw, |ui| app.update(ui));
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

        for (id, delta) in &output.textures_delta.set {
            self.renderer
                .update_texture(self.pixels.device(), self.pixels.queue(), *id, delta);
        }
        let size = self.window.inner_size();
        // A minimised window has no size, and nothing can be drawn to it.
        if size.width > 0 && size.height > 0 {
            self.pixels
                .frame_mut()
                .copy_from_slice(app.transport.picture(&app.player).pixels.as_flattened());
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: size.into(),
                pixels_per_point: output.pixels_per_point,
            };
            self.draw(&context.tessellate(output.shapes, output.pixels_per_point), screen)?;
        }
        for id in &output.textures_delta.free {
            self.renderer.free_texture(id);
        }
        Ok(delay)
    }

    fn draw(&mut self, meshes: &[egui::ClippedPrimitive], mut screen: egui_wgpu::ScreenDescriptor) -> Result<()> {
        Ok(self.pixels.render_with(|encoder, target, context| {
            // The window may have been resized since the surface was.
            screen.size_in_pixels = [target.texture().width(), target.texture().height()];
            self.renderer
                .update_buffers(&context.device, &context.queue, encoder, meshes, &screen);
            let clear = wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            };
            let attachment = wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: clear,
            };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            self.renderer.render(&mut pass.forget_lifetime(), meshes, &screen);
            Ok(())
        })?)
    }
}

impl Shell {
    fn play_sound(&mut self) {
        if self.audio.take_if(|audio| audio.is_lost()).is_some() {
            self.app.player.say(
                Severity::Warning,
                "The sound device has gone; the game goes on without it.",
            );
            self.retry_sound_at = Some(Instant::now());
        }
        if self.retry_sound_at.is_some_and(|time| time <= Instant::now()) {
            self.audio = Audio::open().ok();
            self.retry_sound_at = self.audio.is_none().then(|| Instant::now() + SOUND_RETRY);
        }
        let samples = std::mem::take(&mut self.app.transport.sound);
        if let Some(audio) = &mut self.audio {
            let rate = audio.play(&samples, self.app.settings.volume.clamp(0.0, 1.0));
            self.app.player.session.set_sample_rate(rate);
        }
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some(surface) = &mut self.surface else {
            return Ok(());
        };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let began = Instant::now();
                self.app.desk.gamepads = self.gamepads.as_mut().map_or_else(Vec::new, input::poll_gamepads);
                let delay = surface.turn(&mut self.app)?;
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
                if let WindowEvent::Resized(size) = event {
                    surface.pixels.resize_surface(size.width.max(1), size.height.max(1))?;
                }
                if surface.egui.on_window_event(&surface.window, &event).repaint {
                    surface.window.request_redraw();
                }
            }
        }
        Ok(())
    }

    fn stop_on(&mut self, result: Result<()>, event_loop: &ActiveEventLoop) {
        if let Err(error) = result {
            self.failure = Some(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.surface.is_none() {
            let made = Surface::new(event_loop, &mut self.app)
                .map(|surface| self.surface.insert(surface).window.request_redraw());
            self.stop_on(made, event_loop);
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(surface)) = (cause, &self.surface) {
            event_loop.set_control_flow(ControlFlow::Wait);
            surface.window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.handle(event_loop, event);
        self.stop_on(handled, event_loop);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.surface = None; // It must go before the display connection does.
    }
}
