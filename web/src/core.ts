// The emulator, which is `hitscope-web` as WebAssembly.

export type Request =
  | { do: "begin" | "take_over" | "restore" | "events" | "ram" | "choose_next" }
  | { do: "open"; name: string }
  | { do: "seek"; frame: number }
  | { do: "advance"; pad: number; sample_rate: number | null }
  | { do: "choose"; x: number; y: number }
  | { do: "draw"; scale: number; overlay: boolean; links: boolean };

/** A contact that begins, or a harm with the answer to "why". */
export interface GameEvent {
  frame: number;
  title: string;
  color: string;
  details: string[];
}

export interface Answer {
  name: string;
  has_rom: boolean;
  is_taken_over: boolean;
  /** The frame on screen, the play's first, and the one after its last. */
  frame: number;
  first: number;
  end: number;
  rate: number;
  /** Where the samples are in memory, and how many. */
  samples: [number, number];
  pixels: number | null;
  measures?: string[];
  events?: GameEvent[];
  ram?: number[];
}

interface Exports {
  memory: WebAssembly.Memory;
  message(length: number): number;
  obey(): number;
}

/** The bytes of a gzipped file that the page holds as Base64. */
export async function unpack(element: HTMLElement): Promise<Uint8Array<ArrayBuffer>> {
  const packed = Uint8Array.from(atob(element.textContent ?? ""), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export class Core {
  private constructor(private readonly exports: Exports) {}

  static async load(code: Uint8Array<ArrayBuffer>): Promise<Core> {
    const module = await WebAssembly.compile(code);
    // The zip crate links a source of random numbers, which only writing an archive would call.
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const wanted of WebAssembly.Module.imports(module)) {
      (imports[wanted.module] ??= {})[wanted.name] = () => {
        throw new Error(`the player has no ${wanted.name}`);
      };
    }
    const instance = await WebAssembly.instantiate(module, imports);
    return new Core(instance.exports as unknown as Exports);
  }

  /** Memory may grow in any call, so a view of it lasts only until the next. */
  private message(length: number): Uint8Array {
    const address = this.exports.message(length) >>> 0;
    return new Uint8Array(this.exports.memory.buffer, address, length);
  }

  ask(request: Request, file: Uint8Array = new Uint8Array()): Answer {
    const line = new TextEncoder().encode(JSON.stringify(request) + "\n");
    const message = this.message(line.length + file.length);
    message.set(line);
    message.set(file, line.length);
    const text = new TextDecoder().decode(this.message(this.exports.obey()));
    const answer = JSON.parse(text) as Answer | { error: string };
    if ("error" in answer) throw new Error(answer.error);
    return answer;
  }

  samples(answer: Answer): Int16Array {
    return new Int16Array(this.exports.memory.buffer, ...answer.samples);
  }

  picture(answer: Answer, width: number, height: number): ImageData {
    const pixels = new Uint8ClampedArray(this.exports.memory.buffer, answer.pixels ?? 0, width * height * 4);
    return new ImageData(pixels, width, height);
  }
}
