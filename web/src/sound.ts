// Plays each frame's samples right after the last one's.

/** In seconds: how far ahead a sound begins after a pause, and how far ahead it may run. */
const LEAD = 0.06;
const LONGEST_LEAD = 0.25;

export class Sound {
  private context?: AudioContext;
  private next = 0;

  /** Browsers allow sound only after the reader has pressed something. */
  wake(): void {
    this.context ??= new AudioContext();
    void this.context.resume();
  }

  get sampleRate(): number | null {
    return this.context?.state === "running" ? this.context.sampleRate : null;
  }

  play(samples: Int16Array): void {
    const context = this.context;
    if (!context || samples.length === 0 || this.next > context.currentTime + LONGEST_LEAD) return;
    const buffer = context.createBuffer(1, samples.length, context.sampleRate);
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    if (this.next < context.currentTime) this.next = context.currentTime + LEAD;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.next);
    this.next += buffer.duration;
  }
}
