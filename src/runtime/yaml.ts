import { type Document, isMap, isNode, isScalar, LineCounter, parseAllDocuments } from "yaml";
import { nestsDeeperThan, parseOrUndefined } from "../core/json.ts";
import { limits } from "../core/limits.ts";
import { messageOf, type Path } from "../core/problems.ts";
import { pastingFault } from "../core/text.ts";

export type ParsedDocument = Readonly<{
  value: unknown;
  /** The line of a field, or of the nearest one above it that the document has. */
  lineOf(path: Path): number;
}>;

export type TextProblem = Readonly<{ line: number; message: string }>;

/** The documents of a YAML or JSON text, without the empty ones. */
export function parseDocuments(source: string): {
  documents: ParsedDocument[];
  problems: TextProblem[];
} {
  const text = source.replace(/\r\n?/g, "\n");
  const json = parseOrUndefined(text);
  if (json === undefined || json === null) return parseYaml(text);
  if (nestsDeeperThan(limits.nestingDepth, json)) {
    return { documents: [], problems: [{ line: 1, message: tooDeep }] };
  }
  // YAML's parser is far slower, so it only runs to find the line of a problem.
  let located: ParsedDocument[] | undefined;
  const lineOf = (path: Path) => {
    located ??= parseYaml(text).documents;
    return located[0]?.lineOf(path) ?? 1;
  };
  return { documents: [{ value: json, lineOf }], problems: [] };
}

const tooDeep = `nests deeper than the limit of ${limits.nestingDepth} levels`;

function parseYaml(text: string): ReturnType<typeof parseDocuments> {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const documents: ParsedDocument[] = [];
  const problems: TextProblem[] = [];
  const options = { lineCounter, merge: true, prettyErrors: false, logLevel: "error" } as const;
  for (const document of parseAllDocuments(text, options)) {
    const start = document.contents?.range[0] ?? document.range[0];
    const [error] = document.errors;
    try {
      if (error) throw error;
      const value: unknown = document.toJS({ maxAliasCount: limits.yamlAliases });
      if (nestsDeeperThan(limits.nestingDepth, value)) throw new Error(tooDeep);
      if (value !== null)
        documents.push({ value, lineOf: (path) => lineAt(offsetOf(document, path) ?? start) });
    } catch (failure) {
      const line = lineAt(error?.pos[0] ?? start);
      const pasted = error && pastingFault(text.slice(lineCounter.lineStarts[line - 1]));
      problems.push({ line, message: pasted ?? explain(messageOf(failure)) });
    }
  }
  return { documents, problems };
}

function explain(message: string): string {
  if (message.includes("call stack")) return tooDeep;
  if (message.includes("Excessive alias"))
    return `its aliases expand beyond the limit of ${limits.yamlAliases}`;
  return message;
}

function offsetOf(document: Document, path: Path): number | undefined {
  for (let depth = path.length; depth > 0; depth--) {
    const parent = document.getIn(path.slice(0, depth - 1), true);
    const key =
      isMap(parent) &&
      parent.items.find((it) => isScalar(it.key) && it.key.value === path[depth - 1])?.key;
    const node = key || document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return undefined;
}
