import { closeSync, fsyncSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { messageOf } from "../core/problems.ts";

/** Windows tools write a byte order mark, and PowerShell writes UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if (first === 0xff && second === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (first === 0xfe && second === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text; save it as UTF-8");
  }
}

/** Node's own message repeats the code, the call and the path. */
export const causeOf = (error: unknown) => messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*/s, "$1");

export function cannotRead(path: string, error: unknown): Error {
  return new Error(`cannot read ${path}: ${causeOf(error)}`);
}

export function readText(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw cannotRead(path, error);
  }
}

export function writeText(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw new Error(`cannot write ${path}: ${causeOf(error)}`);
  }
}

/** For a file, or for a folder's list of names. */
export function syncToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
