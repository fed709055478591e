import { type Command, Option } from "commander";
import { readText } from "../../adapters/files.ts";
import { ApiClient, type Unreachable } from "../../adapters/kubernetes/client.ts";
import { newCommand, type OutputOptions, UsageError } from "./command.ts";
import { isSendable, tokenLines } from "./token-file.ts";

export type ClientOptions = OutputOptions &
  Readonly<{ server: string; tokenFile?: string; caFile?: string }>;

export const defaultServer = "http://127.0.0.1:8080";

/** A command that talks to a server. */
export function clientCommand(name: string, summary: string, ...examples: string[]): Command {
  return newCommand(name, summary, ...examples)
    .addOption(
      new Option("--server <url>", "the Berth server").env("BERTH_SERVER").default(defaultServer),
    )
    .option(
      "--token-file <file>",
      "a file that holds the bearer token (env: BERTH_TOKEN holds the token itself)",
    )
    .addOption(
      new Option("--ca-file <file>", "the CA of the server's certificate").env("BERTH_CA_FILE"),
    );
}

export function connect({ server, tokenFile, caFile }: ClientOptions): ApiClient {
  const url = server.includes("://") ? server : `http://${server}`;
  if (!URL.canParse(url) || !/^https?:/.test(url)) {
    throw new UsageError(`--server must be an address such as ${defaultServer}, not "${server}"`);
  }
  const tls = caFile ? { ca: readText(caFile) } : undefined;
  return new ApiClient({ url, token: tokenOf(tokenFile), tls });
}

/** The first token, so that a server's own token file will do. */
function tokenOf(file: string | undefined): string | undefined {
  const [first] = tokenLines(file ? readText(file) : (process.env.BERTH_TOKEN ?? ""));
  if (file && !first) throw new Error(`${file} holds no token`);
  if (!first || isSendable(first.token)) return first?.token;
  throw new Error(`${file ?? "BERTH_TOKEN"}:${first.line}: a token must be printable ASCII`);
}

export function adviceOn({ message }: Unreachable): string {
  if (/certificate/i.test(message)) {
    return "Use a name that the server's certificate lists, and give its CA with --ca-file.";
  }
  if (/wrong version number|socket hang up|ECONNRESET/.test(message)) {
    return "Check that the server runs, and whether its address starts with http:// or https://.";
  }
  return "Start a server with `berth serve`, or name one with --server or BERTH_SERVER.";
}
