import type { JsonObject } from "../json.ts";
import type { Problem } from "../problems.ts";
import type { Kind, Resource } from "./kind.ts";

export type Admitted = Readonly<{ kind: Kind; object: Resource; warnings: readonly Problem[] }>;

export type Admission =
  | (Admitted & Readonly<{ ok: true }>)
  | Readonly<{ ok: false; problems: readonly Problem[]; warnings: readonly Problem[] }>;

/** Judges one document, on its own, and reports everything that is wrong with it. */
export type Admit = (document: unknown) => Admission;

/** What else is wrong with a write, given what is stored and what is written with it. */
export type Vet = (
  admitted: Admitted,
  current: () => Promise<JsonObject | undefined>,
  batch?: readonly Admitted[],
) => Promise<readonly Problem[]>;
