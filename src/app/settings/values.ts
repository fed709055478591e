import { isIP } from "node:net";
import { z } from "zod";
import { quote } from "../../core/problems.ts";
import type { Address } from "../../runtime/http/server.ts";

/** A flag or a variable gives text, and a file may give the number itself. */
export const numeric = (schema: z.ZodNumber) =>
  z.preprocess((it) => (typeof it === "string" && /^-?[\d.]+$/.test(it) ? Number(it) : it), schema);

export const text = z.string().min(1);

export const address = z.string().transform((input, context): Address => {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i.exec(input) ?? [];
  if (!port || Number(port) > 65_535) {
    const message = `must be ADDRESS:PORT, such as 127.0.0.1:8080, not ${quote(input)}`;
    context.addIssue({ code: "custom", message });
  }
  return { host: ipv6 ?? (name || "0.0.0.0"), port: Number(port) };
});

export const subnet = z.string().transform((input, context) => {
  const [, network = "", bits] = /^([^/]*)(?:\/(\d{1,3}))?$/.exec(input) ?? [];
  const width = isIP(network) === 6 ? 128 : 32;
  const prefix = Number(bits ?? width);
  if (!isIP(network) || prefix > width) {
    const message = `must be a network such as 10.0.0.0/24, not ${quote(input)}`;
    context.addIssue({ code: "custom", message });
  }
  return { network, prefix, family: width === 128 ? "ipv6" : "ipv4" } as const;
});

export const toggle = () =>
  z
    .preprocess(
      (it) => (it === "true" || it === "1" ? true : it === "false" || it === "0" ? false : it),
      z.boolean(),
    )
    .prefault(false);

export const webUrl = () =>
  z.url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" });

// The usual message would quote the value, and it may hold a password.
export const databaseUrl = z.url({
  protocol: /^postgres(ql)?$/,
  error: "must be a postgres:// URL",
});
