//! The sound device. Its buffer is bounded: late sound is dropped, never queued without end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};
use rtrb::{Consumer, Producer, RingBuffer};

/// How much sound to keep ahead of the device.
const LATENCY_SECONDS: f64 = 0.06;
/// Some drivers report nothing when a device is unplugged, and only stop taking sound.
const LONGEST_STALL: Duration = Duration::from_secs(2);

pub struct Audio {
    _stream: Stream,
    queue: Producer<f32>,
    rate: f64,
    lost: Arc<AtomicBool>,
    last_had_room: Instant,
}

impl Audio {
    pub fn open() -> Result<Self> {
        // ALSA would print each device that it fails to open.
        #[cfg(target_os = "linux")]
        let _complaints = alsa::Output::local_error_handler();
        let device = cpal::default_host()
            .default_output_device()
            .context("there is no sound device")?;
        let supported = device.default_output_config()?;
        let config = supported.config();
        let lost = Arc::new(AtomicBool::new(false));
        let rate = f64::from(config.sample_rate);
        let (queue, samples) = RingBuffer::new((rate * LATENCY_SECONDS * 3.0) as usize);
        let build = match supported.sample_format() {
            SampleFormat::F32 => stream::<f32>,
            SampleFormat::F64 => stream::<f64>,
            SampleFormat::I16 => stream::<i16>,
            SampleFormat::U16 => stream::<u16>,
            SampleFormat::I24 => stream::<cpal::I24>,
            SampleFormat::I32 => stream::<i32>,
            SampleFormat::U8 => stream::<u8>,
            other => bail!("the device wants {other} samples"),
        };
        let stream = build(&device, config, samples, lost.clone())?;
        stream.play()?;
        Ok(Self {
            _stream: stream,
            queue,
            rate,
            lost,
            last_had_room: Instant::now(),
        })
    }

    pub fn is_lost(&self) -> bool {
        let is_stalled = self.queue.is_full() && self.last_had_room.elapsed() > LONGEST_STALL;
        self.lost.load(Ordering::Relaxed) || is_stalled
    }

    /// Queues samples, and returns the rate at which to make the next ones.
    pub fn play(&mut self, samples: &[i16], volume: f32) -> f64 {
        let before = self.queued();
        if !self.queue.is_full() {
            self.last_had_room = Instant::now();
        }
        for &sample in samples {
            let _ = self.queue.push(f32::from(sample) / 32_768.0 * volume);
        }
        hitscope_runtime::pacing::sample_rate(
            self.rate,
            (before + self.queued()) as f64 / 2.0 / (self.rate * LATENCY_SECONDS),
        )
    }

    fn queued(&self) -> usize {
        self.queue.buffer().capacity() - self.queue.slots()
    }
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    mut samples: Consumer<f32>,
    lost: Arc<AtomicBool>,
) -> Result<Stream> {
    let channels = usize::from(config.channels).max(1);
    let target = samples.buffer().capacity() / 3;
    let mut level = 0.0;
    let mut flowing = false;
    let fill = move |output: &mut [T], _: &cpal::OutputCallbackInfo| {
        // After running dry it fades out and waits for a full buffer, so that there is one soft gap and no crackle.
        flowing |= samples.slots() >= target;
        for frame in output.chunks_mut(channels) {
            let next = if flowing { samples.pop().ok() } else { None };
            level = next.unwrap_or(level * 0.995);
            flowing = next.is_some();
            frame.fill(T::from_sample(level));
        }
    };
    let fail = move |error: cpal::Error| {
        if !matches!(
            error.kind(),
            ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied
        ) {
            lost.store(true, Ordering::Relaxed);
        }
    };
    Ok(device.build_output_stream(config, fill, fail, None)?)
}
