import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { z } from "zod";
import { messageOf } from "../../core/problems.ts";
import type { Tls } from "../openstack/cloud.ts";
import { parseAs, type Series, seriesIn } from "./series.ts";
import { SeriesSplitter } from "./series-splitter.ts";

export type PrometheusServer = Readonly<{ url: string; authorization?: string; tls?: Tls }>;

/** Both ends count. */
export type Range = Readonly<{ query: string; startMs: number; endMs: number; stepMs: number }>;

const envelope = z.object({
  status: z.string(),
  error: z.string().optional(),
  warnings: z.array(z.string()).default([]),
  data: z.object({ resultType: z.string() }).nullish(),
});

export class PrometheusError extends Error {
  /** The same query over fewer points may do. */
  readonly isTooLarge: boolean;

  constructor(message: string, isTooLarge = false) {
    super(message);
    this.isTooLarge = isTooLarge;
  }
}

/** Prometheus's own limit on a query is two minutes, and its answer then has to arrive. */
const defaultDeadlineMs = 180_000;

/**
 * Hands over each series as it arrives, and resolves with the server's warnings. Series may have
 * been handed over before it rejects.
 */
export async function queryRange(
  server: PrometheusServer,
  range: Range,
  onSeries: (series: Series) => void,
  {
    signal,
    deadlineMs = defaultDeadlineMs,
  }: Readonly<{ signal: AbortSignal; deadlineMs?: number }>,
): Promise<string[]> {
  const url = new URL(`${server.url.replace(/\/+$/, "")}/api/v1/query_range`);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), deadlineMs);
  const abort = () => deadline.abort();
  signal.addEventListener("abort", abort);
  try {
    signal.throwIfAborted();
    return await read(await open(url, server, range, deadline.signal), url, onSeries);
  } catch (error) {
    if (error instanceof PrometheusError) throw error;
    const first = error instanceof AggregateError ? error.errors[0] : error;
    const cause = deadline.signal.aborted ? `no full answer in ${deadlineMs / 1000} s` : first;
    throw new PrometheusError(`the query to ${url.origin} failed: ${messageOf(cause)}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

/** It follows no redirect, which could leak a credential. */
function open(url: URL, server: PrometheusServer, range: Range, signal: AbortSignal) {
  const { query, startMs, endMs, stepMs } = range;
  const [start, end, step] = [`${startMs / 1000}`, `${endMs / 1000}`, `${stepMs / 1000}`];
  const { authorization, tls } = server;
  const headers = { "user-agent": "berth", ...(authorization && { authorization }) };
  const send = url.protocol === "https:" ? httpsRequest : httpRequest;
  const address = `${url}?${new URLSearchParams({ query, start, end, step })}`;
  return new Promise<IncomingMessage>((resolve, reject) => {
    send(address, { ...tls, headers, signal, agent: false }, resolve)
      .on("error", reject)
      .end();
  });
}

async function read(response: IncomingMessage, url: URL, onSeries: (series: Series) => void) {
  const { statusCode } = response;
  const foreign = () =>
    new PrometheusError(`${url} answered ${statusCode}, and not as Prometheus does`);
  const splitter = new SeriesSplitter();
  for await (const chunk of response) {
    for (const json of splitter.push(chunk)) {
      const parsed = seriesIn(json);
      if (!parsed) throw foreign();
      onSeries(parsed);
    }
    // A fast server would otherwise fill a whole turn of the event loop with chunks.
    await yieldToOthers();
  }
  const answer = parseAs(envelope, splitter.rest());
  if (answer?.error) {
    const isTooLarge = /too many samples|maximum resolution/.test(answer.error);
    const words = answer.error.replace(/\s+/g, " ").slice(0, 300);
    throw new PrometheusError(`${url.origin} answered ${statusCode}: ${words}`, isTooLarge);
  }
  if (answer?.status !== "success" || answer.data?.resultType !== "matrix") throw foreign();
  return answer.warnings;
}
