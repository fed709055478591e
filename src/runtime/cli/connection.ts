import { type Command, Option } from "commander";
import { ApiClient } from "../../adapters/kubernetes/client.ts";
import { readText } from "../files.ts";
import { newCommand, type OutputOptions, UsageError } from "./command.ts";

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
  const [token] = (tokenFile ? readText(tokenFile) : (process.env.BERTH_TOKEN ?? ""))
    .trim()
    .split(/\s/);
  return new ApiClient({ url, token, tls: caFile ? { ca: readText(caFile) } : undefined });
}
