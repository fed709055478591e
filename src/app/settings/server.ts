import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { quantity } from "../../core/resources/fields.ts";
import { logLevels } from "../../runtime/log.ts";
import { setting } from "./flags.ts";
import { address, databaseUrl, numeric, subnet, text } from "./values.ts";

/** The parts of the server that write to the store by themselves. */
export const controllerNames = [
  "pipeline-status",
  "decisions",
  "histories",
  "overcommit",
  "inventory",
  "reservations",
  "datasources",
  "kpis",
  "moves",
  "pods",
  "machines",
  "maintenance",
  "descheduler",
  "virtual-nodes",
] as const;
export type ControllerName = (typeof controllerNames)[number];

const dataHome = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");

export const serverSettings = {
  listen: setting("--listen <addr:port>", "where to serve", address.prefault("127.0.0.1:8080")),
  data: setting("--data <dir>", "the data folder", text.prefault(join(dataHome, "berth"))),
  journal: setting("--journal <url>", "keep the journal in PostgreSQL", databaseUrl.optional()),
  journalDays: setting(
    "--journal-days <n>",
    "how long decisions are kept",
    numeric(z.number().positive()).prefault(30),
  ),
  journalSize: setting(
    "--journal-size <quantity>",
    "the most that decisions may take",
    quantity.pipe(z.number().min(2 ** 20, "must be at least 1Mi")).prefault("2Gi"),
  ),
  queueSeconds: setting(
    "--queue-seconds <n>",
    "how long a request may wait for its turn before it is refused",
    numeric(z.number().min(0.1).max(3600)).prefault(5),
  ),
  disable: setting(
    "--disable <controller>",
    `switch off ${controllerNames.join(", ")}`,
    z.array(z.enum(controllerNames)).prefault([]),
  ),
  metricsPrefix: setting(
    "--metrics-prefix <prefix>",
    "cortex_ suits existing alerts and dashboards",
    z
      .string()
      .regex(/^[a-z][a-z0-9_]*$/i, "must be letters, digits and underscores")
      .transform((prefix) => prefix.replace(/_?$/, "_"))
      .prefault("berth_"),
  ),
  logLevel: setting(
    "--log-level <level>",
    logLevels.join(", "),
    z.enum(logLevels).prefault("info"),
  ),
};

export const accessSettings = {
  tokenFile: setting("--token-file <file>", "lines of TOKEN [ROLE [HOST]]", text.optional()),
  schedulerAllow: setting(
    "--scheduler-allow <cidr>",
    "a network that may call the scheduler routes without a token",
    z.array(subnet).prefault([]),
  ),
  tlsCert: setting("--tls-cert <file>", "serve HTTPS with this PEM certificate", text.optional()),
  tlsKey: setting("--tls-key <file>", "the certificate's key", text.optional()),
};
