"use strict";
(() => {
  // src/core.ts
  async function unpack(element) {
    const packed = Uint8Array.from(atob(element.textContent ?? ""), (letter) => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  }
  var Core = class _Core {
    constructor(exports) {
      this.exports = exports;
    }
    exports;
    static async load(code) {
      const module = await WebAssembly.compile(code);
      const imports = {};
      for (const wanted of WebAssembly.Module.imports(module)) {
        (imports[wanted.module] ??= {})[wanted.name] = () => {
          throw new Error(`the player has no ${wanted.name}`);
        };
      }
      const instance = await WebAssembly.instantiate(module, imports);
      return new _Core(instance.exports);
    }
    /** Memory may grow in any call, so a view of it lasts only until the next. */
    message(length) {
      const address = this.exports.message(length) >>> 0;
      return new Uint8Array(this.exports.memory.buffer, address, length);
    }
    ask(request, file = new Uint8Array()) {
      const line = new TextEncoder().encode(JSON.stringify(request) + "\n");
      const message = this.message(line.length + file.length);
      message.set(line);
      message.set(file, line.length);
      const text = new TextDecoder().decode(this.message(this.exports.obey()));
      const answer = JSON.parse(text);
      if ("error" in answer) throw new Error(answer.error);
      return answer;
    }
    samples(answer) {
      return new Int16Array(this.exports.memory.buffer, ...answer.samples);
    }
    picture(answer, width, height) {
      const pixels = new Uint8ClampedArray(this.exports.memory.buffer, answer.pixels ?? 0, width * height * 4);
      return new ImageData(pixels, width, height);
    }
  };

  // src/elements.ts
  function part(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
    return element;
  }
  var page = {
    asking: part("asking", HTMLElement),
    back: part("back", HTMLButtonElement),
    bundle: part("bundle", HTMLElement),
    contacts: part("contacts", HTMLElement),
    controls: part("controls", HTMLFieldSetElement),
    file: part("file", HTMLInputElement),
    forward: part("forward", HTMLButtonElement),
    frame: part("frame", HTMLOutputElement),
    harms: part("harms", HTMLElement),
    hits: part("hits", HTMLCanvasElement),
    link: part("link", HTMLButtonElement),
    links: part("links", HTMLInputElement),
    measures: part("measures", HTMLElement),
    overlay: part("overlay", HTMLInputElement),
    pad: part("pad", HTMLElement),
    picture: part("picture", HTMLCanvasElement),
    play: part("play", HTMLButtonElement),
    player: part("player", HTMLElement),
    position: part("position", HTMLInputElement),
    problem: part("problem", HTMLElement),
    sound: part("sound", HTMLInputElement),
    speed: part("speed", HTMLSelectElement),
    still: part("still", HTMLImageElement),
    takeOver: part("take-over", HTMLButtonElement),
    title: part("title", HTMLElement)
  };
  function paragraph(text, className = "") {
    return Object.assign(document.createElement("p"), { textContent: text, className });
  }

  // src/events.ts
  var MOST_LISTED = 400;
  function entry(event, text, goTo) {
    const button = Object.assign(document.createElement("button"), { textContent: text });
    button.style.borderColor = event.color;
    button.addEventListener("click", () => goTo(event.frame));
    return button;
  }
  function drawTimeline(events, { first, end }) {
    const context = page.hits.getContext("2d");
    if (!context) return;
    const { width, height } = page.hits;
    context.clearRect(0, 0, width, height);
    for (const event of events) {
      const isHarm = event.details.length > 0;
      const x = (event.frame - first) / Math.max(end - first, 1) * width;
      context.fillStyle = event.color;
      context.fillRect(x - 1, isHarm ? 0 : height / 2, isHarm ? 5 : 2, height);
    }
  }
  function showEvents(events, answer, goTo) {
    drawTimeline(events, answer);
    page.harms.replaceChildren();
    for (const harm of events.filter((event) => event.details.length > 0)) {
      const details = document.createElement("div");
      details.append(...harm.details.map((line) => paragraph(line)));
      page.harms.append(entry(harm, harm.title, goTo), details);
    }
    if (!page.harms.hasChildNodes()) page.harms.append(paragraph("No harm to the player is explained here.", "dim"));
    const contacts = events.filter((event) => event.details.length === 0);
    const listed = contacts.slice(0, MOST_LISTED).map((it) => entry(it, `${it.frame}: ${it.title}`, goTo));
    page.contacts.replaceChildren(...listed);
    const rest = contacts.length - listed.length;
    if (rest > 0) page.contacts.append(paragraph(`The timeline has ${rest} more.`, "dim"));
    if (contacts.length === 0) page.contacts.append(paragraph("No hit is known.", "dim"));
  }

  // src/pad.ts
  var UP_AND_DOWN = 48;
  var LEFT_AND_RIGHT = 192;
  var KEYS = {
    KeyX: 1,
    KeyZ: 2,
    KeyC: 4,
    Enter: 8,
    ArrowUp: 16,
    ArrowDown: 32,
    ArrowLeft: 64,
    ArrowRight: 128
  };
  var GAMEPAD_BUTTONS = [0, 2, 8, 9, 12, 13, 14, 15];
  var Pad = class {
    held = 0;
    /** A tap between two frames still counts. */
    tapped = 0;
    constructor(buttons) {
      for (const button of buttons.querySelectorAll("button")) {
        const set = (isDown) => {
          button.classList.toggle("held", isDown);
          this.set(Number(button.dataset.pad), isDown);
        };
        button.addEventListener("pointerdown", () => set(true));
        for (const ending of ["pointerup", "pointercancel", "pointerleave"]) {
          button.addEventListener(ending, () => set(false));
        }
      }
      addEventListener("keyup", (event) => this.takeKey(event, false));
      addEventListener("blur", () => this.held = 0);
    }
    set(bit, isDown) {
      this.held = isDown ? this.held | bit : this.held & ~bit;
      if (isDown) this.tapped |= bit;
    }
    /** Returns whether the key is one of the pad's. */
    takeKey(event, isDown) {
      const bit = KEYS[event.code];
      if (bit !== void 0) this.set(bit, isDown);
      return bit !== void 0;
    }
    read() {
      let buttons = this.held | this.tapped;
      this.tapped = 0;
      for (const gamepad of navigator.getGamepads?.() ?? []) {
        for (const [bit, index] of GAMEPAD_BUTTONS.entries()) {
          if (gamepad?.buttons[index]?.pressed) buttons |= 1 << bit;
        }
      }
      for (const opposites of [UP_AND_DOWN, LEFT_AND_RIGHT]) {
        if ((buttons & opposites) === opposites) buttons &= ~opposites;
      }
      return buttons;
    }
  };

  // src/sound.ts
  var LEAD = 0.06;
  var LONGEST_LEAD = 0.25;
  var Sound = class {
    context;
    next = 0;
    /** Browsers allow sound only after the reader has pressed something. */
    wake() {
      this.context ??= new AudioContext();
      void this.context.resume();
    }
    get sampleRate() {
      return this.context?.state === "running" ? this.context.sampleRate : null;
    }
    play(samples) {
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
  };

  // src/viewer.ts
  var SCALE = 3;
  var MOST_FRAMES_OWED = 4;
  var Viewer = class {
    constructor(core, bundle) {
      this.core = core;
      this.state = core.ask({ do: "begin" }, bundle);
      this.showPlay();
      requestAnimationFrame((time) => this.tick(time));
    }
    core;
    pad = new Pad(page.pad);
    sound = new Sound();
    state;
    events = [];
    isPlaying = false;
    framesOwed = 0;
    lastTime = 0;
    get hasRom() {
      return this.state.has_rom;
    }
    get isTakenOver() {
      return this.state.is_taken_over;
    }
    ram() {
      return this.core.ask({ do: "ram" }).ram;
    }
    ask(request) {
      this.state = this.core.ask(request);
    }
    open(name, bytes) {
      const before = this.state;
      this.state = this.core.ask({ do: "open", name }, bytes);
      if (this.state.name !== before.name) page.title.textContent = document.title = this.state.name;
      if (before.has_rom) history.replaceState(null, "", "#");
      this.showPlay();
    }
    showPlay() {
      this.events = this.core.ask({ do: "events" }).events ?? [];
      showEvents(this.events, this.state, (frame) => this.goTo(frame));
      page.asking.hidden = page.still.hidden = this.hasRom;
      page.picture.hidden = page.controls.disabled = !this.hasRom;
      if (!this.followLink()) this.setPlaying(this.hasRom);
    }
    /** Goes to the frame in the page's address, if it has one. */
    followLink() {
      const digits = /^#frame=(\d{1,9})$/.exec(location.hash)?.[1];
      if (digits !== void 0) this.goTo(Number(digits));
      return digits !== void 0;
    }
    link() {
      this.setPlaying(false);
      history.replaceState(null, "", `#frame=${this.state.frame}`);
      navigator.clipboard?.writeText(location.href).catch(() => void 0);
    }
    wakeSound() {
      this.sound.wake();
    }
    get isAtEnd() {
      return !this.isTakenOver && this.state.frame + 1 >= this.state.end;
    }
    setPlaying(isPlaying) {
      this.isPlaying = isPlaying;
      this.framesOwed = 0;
      page.play.textContent = isPlaying ? "Pause" : "Play";
      this.draw();
    }
    togglePlaying() {
      if (!this.isPlaying && this.isAtEnd) this.ask({ do: "seek", frame: this.state.first });
      this.setPlaying(!this.isPlaying);
    }
    goTo(frame) {
      if (!this.hasRom) return;
      this.ask({ do: "seek", frame: Math.max(frame, 0) });
      this.setPlaying(false);
    }
    stepBack() {
      this.goTo(this.state.frame - 1);
    }
    stepForward() {
      this.ask({ do: "advance", pad: this.pad.read(), sample_rate: null });
      this.setPlaying(false);
    }
    goToEvent(isForward) {
      const now = this.state.frame;
      const event = isForward ? this.events.find((it) => it.frame > now) : this.events.findLast((it) => it.frame < now);
      if (event) this.goTo(event.frame);
    }
    toggleTakeOver() {
      this.ask({ do: this.isTakenOver ? "restore" : "take_over" });
      this.setPlaying(this.isTakenOver);
    }
    /** Measures the shape at a point of the picture, whose coordinates go from 0 to 1, or else the next shape. */
    choose(point) {
      this.ask(point ? { do: "choose", x: Math.floor(point[0] * 256), y: Math.floor(point[1] * 240) } : { do: "choose_next" });
      this.setPlaying(false);
    }
    tick(time) {
      requestAnimationFrame((next) => this.tick(next));
      const seconds = (time - this.lastTime) / 1e3;
      this.lastTime = time;
      if (!this.isPlaying) return;
      const speed = Number(page.speed.value);
      this.framesOwed = Math.min(this.framesOwed + seconds * this.state.rate * speed, MOST_FRAMES_OWED);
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
    draw() {
      const hint = paragraph("Click a box to measure it.", "dim");
      if (!this.hasRom) return page.measures.replaceChildren(hint);
      this.ask({ do: "draw", scale: SCALE, overlay: page.overlay.checked, links: page.links.checked });
      const { frame, first, end, measures = [] } = this.state;
      const { width, height } = page.picture;
      page.picture.getContext("2d")?.putImageData(this.core.picture(this.state, width, height), 0, 0);
      page.measures.replaceChildren(...measures.length > 0 ? measures.map((line) => paragraph(line)) : [hint]);
      Object.assign(page.position, { min: first, max: end - 1 });
      page.position.valueAsNumber = frame;
      page.frame.value = `Frame ${frame}`;
      page.takeOver.textContent = this.isTakenOver ? "Back to the replay" : "Take over";
      page.pad.hidden = !this.isTakenOver;
    }
  };

  // src/main.ts
  var LARGEST_FILE = 128 << 20;
  var OPENED_LAST = /\.(fm2|fm3|bk2|tasproj|mmo|take|profile)$/i;
  function showProblem(problem) {
    page.problem.textContent = problem instanceof Error ? problem.message : String(problem);
    page.problem.hidden = false;
  }
  async function openFiles(viewer, files) {
    page.problem.hidden = true;
    files.sort((one, other) => Number(OPENED_LAST.test(one.name)) - Number(OPENED_LAST.test(other.name)));
    for (const file of files) {
      if (file.size > LARGEST_FILE) throw new Error(`${file.name}: the limit is 128 MiB`);
      viewer.open(file.name, new Uint8Array(await file.arrayBuffer()));
    }
  }
  function takeFiles(viewer) {
    page.file.addEventListener("change", () => {
      openFiles(viewer, [...page.file.files ?? []]).catch(showProblem);
      page.file.value = "";
      page.file.blur();
    });
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      openFiles(viewer, [...event.dataTransfer?.files ?? []]).catch(showProblem);
    });
  }
  function takeClicks(viewer) {
    page.play.addEventListener("click", () => viewer.togglePlaying());
    page.back.addEventListener("click", () => viewer.stepBack());
    page.forward.addEventListener("click", () => viewer.stepForward());
    page.takeOver.addEventListener("click", () => viewer.toggleTakeOver());
    page.link.addEventListener("click", () => viewer.link());
    page.position.addEventListener("input", () => viewer.goTo(page.position.valueAsNumber));
    page.overlay.addEventListener("change", () => viewer.draw());
    page.links.addEventListener("change", () => viewer.draw());
    page.picture.addEventListener("click", (event) => {
      const bounds = page.picture.getBoundingClientRect();
      viewer.choose([(event.clientX - bounds.x) / bounds.width, (event.clientY - bounds.y) / bounds.height]);
    });
    addEventListener("click", (event) => {
      const isByPointer = event.detail > 0;
      if (isByPointer && event.target instanceof HTMLButtonElement) event.target.blur();
    });
  }
  function takeKeys(viewer) {
    const commands = {
      " ": () => viewer.togglePlaying(),
      ",": () => viewer.stepBack(),
      ".": () => viewer.stepForward(),
      "[": () => viewer.goToEvent(false),
      "]": () => viewer.goToEvent(true),
      s: () => page.speed.selectedIndex = (page.speed.selectedIndex + 1) % page.speed.length,
      m: () => viewer.choose(),
      t: () => viewer.toggleTakeOver()
    };
    addEventListener("keydown", (event) => {
      if (!viewer.hasRom || event.ctrlKey || event.metaKey) return;
      const isOnControl = event.target instanceof Element && event.target.matches("button, select, input:not([type=range])");
      if (isOnControl && (event.key === " " || event.key === "Enter" && !viewer.isTakenOver)) return;
      const command = commands[event.key.toLowerCase()];
      if (command || viewer.isTakenOver && viewer.pad.takeKey(event, true)) event.preventDefault();
      command?.();
    });
  }
  async function start() {
    const core = await Core.load(await unpack(page.player));
    const viewer = new Viewer(core, await unpack(page.bundle));
    takeFiles(viewer);
    takeClicks(viewer);
    takeKeys(viewer);
    addEventListener("hashchange", () => viewer.followLink());
    addEventListener("error", (event) => showProblem(event.error));
    for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => viewer.wakeSound());
    Object.assign(window, { hitscope: viewer });
  }
  start().catch(showProblem);
})();
