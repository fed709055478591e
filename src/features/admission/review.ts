import type { Problem } from "../../core/problems.ts";

/** What one set of rules finds in a document. A problem refuses it, and a warning does not. */
export type Review = Readonly<{ problems: Problem[]; warnings: Problem[] }>;
