// What the reader can do with the play.

import type { Answer, Core, GameEvent, Request } from "./core";
import { page, paragraph } from "./elements";
import { showEvents } from "./events";
import { Pad } from "./pad";
import { Sound } from "./sound";

const SCALE = 3;
/** After a stall the game goes on from where it was. */
const MOST_FRAMES_OWED = 4;

export class Viewer {
  readonly pad = new Pad(page.pad);
  private readonly sound = new Sound();
  private state: Answer;
  private events: GameEvent[] = [];
  private isPlaying = false;
  private framesOwed = 0;
  private lastTime = 0;

  constructor(
    private readonly core: Core,
    bundle: Uint8Array,
  ) {
    this.state = core.ask({ do: "begin" }, bundle);
    this.showPlay();
    requestAnimationFrame((time) => this.tick(time));
  }

  get hasRom(): boolean {
    return this.state.has_rom;
  }

  get isTakenOver(): boolean {
    return this.state.is_taken_over;
  }

  ram(): number[] | undefined {
    return this.core.ask({ do: "ram" }).ram;
  }

  private ask(request: Request): void {
    this.state = this.core.ask(request);
  }

  open(name: string, bytes: Uint8Array): void {
    const before = this.state;
    this.state = this.core.ask({ do: "open", name }, bytes);
    if (this.state.name !== before.name) page.title.textContent = document.title = this.state.name;
    if (before.has_rom) history.replaceState(null, "", "#");
    this.showPlay();
  }

  private showPlay(): void {
    this.events = this.core.ask({ do: "events" }).events ?? [];
    showEvents(this.events, this.state, (frame) => this.goTo(frame));
    page.asking.hidden = page.still.hidden = this.hasRom;
    page.picture.hidden = page.controls.disabled = !this.hasRom;
    if (!this.followLink()) this.setPlaying(this.hasRom);
  }

  /** Goes to the frame in the page's address, if it has one. */
  followLink(): boolean {
    const digits = /^#frame=(\d{1,9})$/.exec(location.hash)?.[1];
    if (digits !== undefined) this.goTo(Number(digits));
    return digits !== undefined;
  }

  link(): void {
    this.setPlaying(false);
    history.replaceState(null, "", `#frame=${this.state.frame}`);
    // The address bar has it too, where a page may not use the clipboard.
    navigator.clipboard?.writeText(location.href).catch(() => undefined);
  }

  wakeSound(): void {
    this.sound.wake();
  }

  private get isAtEnd(): boolean {
    return !this.isTakenOver && this.state.frame + 1 >= this.state.end;
  }

  private setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    this.framesOwed = 0;
    page.play.textContent = isPlaying ? "Pause" : "Play";
    this.draw();
  }

  togglePlaying(): void {
    if (!this.isPlaying && this.isAtEnd) this.ask({ do: "seek", frame: this.state.first });
    this.setPlaying(!this.isPlaying);
  }

  goTo(frame: number): void {
    if (!this.hasRom) return;
    this.ask({ do: "seek", frame: Math.max(frame, 0) });
    this.setPlaying(false);
  }

  stepBack(): void {
    this.goTo(this.state.frame - 1);
  }

  stepForward(): void {
    this.ask({ do: "advance", pad: this.pad.read(), sample_rate: null });
    this.setPlaying(false);
  }

  goToEvent(isForward: boolean): void {
    const now = this.state.frame;
    const event = isForward ? this.events.find((it) => it.frame > now) : this.events.findLast((it) => it.frame < now);
    if (event) this.goTo(event.frame);
  }

  toggleTakeOver(): void {
    this.ask({ do: this.isTakenOver ? "restore" : "take_over" });
    this.setPlaying(this.isTakenOver);
  }

  /** Measures the shape at a point of the picture, whose coordinates go from 0 to 1, or else the next shape. */
  choose(point?: [number, number]): void {
    this.ask(point ? { do: "choose", x: Math.floor(point[0] * 256), y: Math.floor(point[1] * 240) } : { do: "choose_next" });
    this.setPlaying(false);
  }

  private tick(time: number): void {
    requestAnimationFrame((next) => this.tick(next));
    const seconds = (time - this.lastTime) / 1000;
    this.lastTime = time;
    if (!this.isPlaying) return;
    const speed = Number(page.speed.value);
    this.framesOwed = Math.min(this.framesOwed + seconds * this.state.rate * speed, MOST_FRAMES_OWED);
    // Rounding keeps a display at nearly the game's rate from alternating between no frame and two.
    const due = Math.round(this.framesOwed);
    this.framesOwed -= due;
    for (let done = 0; done < due; done++) {
      const sampleRate = page.sound.checked && speed === 1 ? this.sound.sampleRate : null;
      this.ask({ do: "advance", pad: this.pad.read(), sample_rate: sampleRate });
      this.sound.play(this.core.samples(this.state));
    }
    if (this.isAtEnd) this.setPlaying(false);
    else if (due > 0) this.draw();
  }

  draw(): void {
    const hint = paragraph("Click a box to measure it.", "dim");
    if (!this.hasRom) return page.measures.replaceChildren(hint);
    this.ask({ do: "draw", scale: SCALE, overlay: page.overlay.checked, links: page.links.checked });
    const { frame, first, end, measures = [] } = this.state;
    const { width, height } = page.picture;
    page.picture.getContext("2d")?.putImageData(this.core.picture(this.state, width, height), 0, 0);
    page.measures.replaceChildren(...(measures.length > 0 ? measures.map((line) => paragraph(line)) : [hint]));
    Object.assign(page.position, { min: first, max: end - 1 });
    page.position.valueAsNumber = frame;
    page.frame.value = `Frame ${frame}`;
    page.takeOver.textContent = this.isTakenOver ? "Back to the replay" : "Take over";
    page.pad.hidden = !this.isTakenOver;
  }
}
