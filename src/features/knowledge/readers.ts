import { setFlagsFromString } from "node:v8";
import { Incomplete, readTable } from "../../adapters/openstack/tables.ts";
import { OpenStackError } from "../../adapters/openstack/transport.ts";
import { queryRange } from "../../adapters/prometheus/client.ts";
import { type Ask, History } from "../../adapters/prometheus/history.ts";
import { messageOf } from "../../core/problems.ts";
import type {
  Datasource,
  OpenStackSource,
  PrometheusSource,
  SecretRef,
} from "../../core/resources/datasource.ts";
import { countOf } from "../../core/text.ts";
import type { Turns } from "../../core/turns.ts";
import { each } from "../../core/work.ts";
import type { RowSet } from "../../runtime/row-store.ts";
import { paced } from "../../runtime/timing.ts";
import { LoginProblem, type Logins } from "./logins.ts";

export type Content = Pick<RowSet, "table" | "rows" | "metric" | "asOf">;

/** What one sync came to. `content` takes the place of the rows that are held. */
export type Outcome = Readonly<{ reason: string }> &
  (
    | Readonly<{ kind: "synced"; content: Content; remarks: readonly string[]; dropped: number }>
    | Readonly<{ kind: "failed"; cause: string; remaining?: Content["rows"] }>
  );

/** Syncs one source. It may keep what it has fetched, and never runs twice at once. */
export type Reader = (datasource: Datasource, signal: AbortSignal) => Promise<Outcome>;

function failure(error: unknown, otherwise: string) {
  const reason = error instanceof LoginProblem ? error.reason : otherwise;
  return { kind: "failed", reason, cause: messageOf(error) } as const;
}

export function openStackReader(source: OpenStackSource, logins: Logins): Reader {
  const { table, deletedWithinMs } = source;
  return async ({ spec }, signal) => {
    try {
      const cloud = await logins.clientFor(source, spec.ssoSecretRef);
      const rows = await readTable(table, { cloud, deletedWithinMs, signal });
      const content = { table, rows, asOf: Date.now() };
      return {
        kind: "synced",
        reason: "OpenStackDatasourceSynced",
        content,
        remarks: [],
        dropped: 0,
      };
    } catch (error) {
      if (error instanceof Incomplete) return failure(error, "OpenStackDatasourceSyncIncomplete");
      if (OpenStackError.has(error, 401)) return failure(error, "KeystoneAuthenticationFailed");
      return failure(error, "OpenStackDatasourceSyncFailed");
    }
  };
}

const manySeries = 20_000;

/**
 * Each sync replaces every row and feature, and V8 would let the old ones pile up to several
 * times what is in use. Collecting sooner costs some CPU, so only a large metric asks for it.
 */
function collectSooner(): void {
  setFlagsFromString("--heap-growing-percent=15");
}

export function prometheusReader(source: PrometheusSource, logins: Logins, turns: Turns): Reader {
  const history = new History(source);

  async function fetch(ssoRef: SecretRef | undefined, signal: AbortSignal) {
    const server = await logins.prometheusFor(source.secretRef, ssoRef);
    let seriesCount = 0;
    const ask: Ask = (range, onSeries) => {
      const counting: typeof onSeries = (...series) => {
        if (++seriesCount === manySeries) collectSooner();
        return onSeries(...series);
      };
      return turns.take(() => queryRange(server, range, counting, { signal }));
    };
    return history.fetch(ask, Date.now());
  }

  return async ({ spec }, signal) => {
    const fetched = await fetch(spec.ssoSecretRef, signal).catch((error) =>
      failure(error, "PrometheusDatasourceSyncFailed"),
    );
    const { hasExpired } = history;
    const rows = await paced(history.rows());
    if ("cause" in fetched) return { ...fetched, remaining: hasExpired ? rows : undefined };
    let newest = 0;
    await paced(
      each(rows, ({ lastAt }) => {
        newest = Math.max(newest, lastAt);
      }),
    );
    const { dropped, warnings } = fetched;
    const { alias, type } = source;
    return {
      kind: "synced",
      reason: "PrometheusDatasourceSynced",
      content: { table: "prometheus", rows, metric: { alias, type }, asOf: newest || Date.now() },
      dropped,
      remarks: [
        ...(rows.length === 0 ? ["the query matches nothing"] : []),
        ...(dropped > 0 ? [`dropped ${countOf(dropped, "sample")} of NaN or Inf`] : []),
        ...warnings.slice(0, 3).map((warning) => `the server warns: ${warning.slice(0, 200)}`),
      ],
    };
  };
}
