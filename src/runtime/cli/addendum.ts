import type { Option } from "commander";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import type { Decision } from "../../core/engine/decision.ts";
import type { Line } from "./terminal.ts";

/** What another feature adds to the explanation of a decision, with flags of its own. */
export type Addendum<Flags> = Readonly<{
  options(): readonly Option[];
  add(
    client: ApiClient,
    decision: Decision,
    flags: Flags,
  ): Promise<Readonly<{ json: object; lines: readonly Line[] }> | undefined>;
}>;
