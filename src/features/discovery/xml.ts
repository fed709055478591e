import { parseXml, XmlText as TextNode, XmlElement, XmlError } from "@rgrove/parse-xml";
import { messageOf } from "../../core/problems.ts";

/** XML that is broken, is not libvirt's, or holds a value that cannot be. */
export class BadXml extends Error {}

/** A document, and the name of where it came from. */
export type XmlText = Readonly<{ source: string; text: string }>;

/** No daemon sends more. */
const maxCharacters = 4 * 2 ** 20;

const tooDeep = "nests too deeply";

/** An element, whose errors say where in the document it is. */
export class Element {
  readonly #node: XmlElement;
  readonly #path: string;

  constructor(node: XmlElement, path: string) {
    this.#node = node;
    this.#path = path;
  }

  get name(): string {
    return this.#node.name;
  }

  /** Its own text, without that of its children. */
  get text(): string {
    const parts = this.#node.children.map((it) => (it instanceof TextNode ? it.text : ""));
    return parts.join("").trim();
  }

  attribute(name: string): string | undefined {
    return this.#node.attributes[name];
  }

  /** The elements at a path such as `cpu/numa/cell`, in which `*` is any name. */
  all(path: string): Element[] {
    let found: Element[] = [this];
    for (const name of path.split("/")) found = found.flatMap((it) => it.#children(name));
    return found;
  }

  first(path: string): Element | undefined {
    return this.all(path)[0];
  }

  required(path: string): Element {
    const found = this.first(path);
    if (!found) throw new BadXml(`${this.#path}/${path}: is required`);
    return found;
  }

  /** Reads its text, or with a name such as `@id` an attribute. */
  read<T>(from: "text" | `@${string}`, parse: (text: string) => T): T {
    const text = from === "text" ? this.text : this.attribute(from.slice(1));
    try {
      if (!text) throw new Error("is required");
      return parse(text);
    } catch (error) {
      throw this.fault(messageOf(error), from === "text" ? "" : `/${from}`);
    }
  }

  readIfThere<T>(from: `@${string}`, parse: (text: string) => T): T | undefined {
    return this.attribute(from.slice(1)) ? this.read(from, parse) : undefined;
  }

  fault(message: string, within = ""): BadXml {
    return new BadXml(`${this.#path}${within}: ${message}`);
  }

  #children(name: string): Element[] {
    return this.#node.children
      .filter(
        (it): it is XmlElement => it instanceof XmlElement && (name === "*" || it.name === name),
      )
      .map((it) => new Element(it, `${this.#path}/${it.name}`));
  }
}

/** Reads a document with the given root. Every error names the source. */
export function readXml<T>(
  { source, text }: XmlText,
  rootName: string,
  read: (root: Element) => T,
): T {
  try {
    const root = rootOf(text);
    if (root?.name === rootName) return read(new Element(root, rootName));
    throw new BadXml(`expected libvirt's <${rootName}>, not <${root?.name.slice(0, 100)}>`);
  } catch (error) {
    throw error instanceof BadXml ? new BadXml(`${source}: ${error.message}`) : error;
  }
}

function rootOf(text: string): XmlElement | null {
  if (text.length > maxCharacters) throw new BadXml("is over the limit of 4 MiB");
  try {
    // The parser expands no declared entity and opens no file, so a bomb cannot go off.
    return parseXml(text, { resolveUndefinedEntity: refuseEntity }).root;
  } catch (error) {
    if (error instanceof RangeError) throw new BadXml(tooDeep);
    if (!(error instanceof XmlError)) throw error;
    const [what = ""] = error.message.split(/ \(line \d+, column \d+\)\n/);
    throw new BadXml(
      `is not complete, well-formed XML: ${what.slice(0, 200)} (line ${error.line})`,
    );
  }
}

function refuseEntity(entity: string): never {
  throw new BadXml(`uses the entity ${entity.slice(0, 100)}, and only XML's own five are allowed`);
}
