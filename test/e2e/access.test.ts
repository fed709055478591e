import { once } from "node:events";
import { get } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { berth, cleanUp, clientOf, fileWith, startBerth } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor } from "../support/resources.ts";
import { selfSignedCertificate } from "./certificate.ts";

afterAll(cleanUp);

const hosts = "/apis/kvm.cloud.sap/v1/hypervisors";
const resources = { cpu: 1, memory: "1Gi" };

describe("with tokens", () => {
  let server;
  const as = (role) =>
    clientOf(server.url, role ? { authorization: `Bearer ${role}-7f3a9c41d2e8b605` } : {});
  const tokens =
    "# ours\noperator-7f3a9c41d2e8b605\nreader-7f3a9c41d2e8b605 reader\nscheduler-7f3a9c41d2e8b605 scheduler\nagent-7f3a9c41d2e8b605 agent a\n";
  beforeAll(async () => {
    server = await startBerth({
      args: ["--token-file", fileWith("file", tokens), "--scheduler-allow", "127.0.0.1/32"],
    });
    await as("operator").apply(aHypervisor("a"), aHypervisor("b"));
  });

  test.each([
    // The statuses for no token, a reader, a scheduler, the agent of a, and an operator.
    ["GET", "/healthz", undefined, [200, 200, 200, 200, 200]],
    ["GET", "/readyz", undefined, [200, 200, 200, 200, 200]],
    ["GET", "/metrics", undefined, [401, 200, 403, 403, 200]],
    ["GET", "/nowhere", undefined, [401, 404, 404, 404, 404]],
    ["GET", "/v1/decisions", undefined, [401, 200, 403, 403, 200]],
    ["GET", "/v1/hosts", undefined, [401, 200, 403, 403, 200]],
    ["GET", "/v1/whoami", undefined, [401, 200, 200, 200, 200]],
    ["GET", hosts, undefined, [401, 200, 403, 403, 200]],
    ["GET", `${hosts}/a`, undefined, [401, 200, 403, 200, 200]],
    ["GET", `${hosts}/b`, undefined, [401, 200, 403, 403, 200]],
    ["GET", "/api/v1/namespaces/default/secrets/a", undefined, [401, 404, 403, 403, 404]],
    ["PATCH", `${hosts}/a/status`, {}, [401, 403, 403, 200, 200]],
    ["PATCH", `${hosts}/b/status`, {}, [401, 403, 403, 403, 200]],
    ["POST", hosts, aHypervisor("c"), [401, 403, 403, 403, 201]],
    ["DELETE", `${hosts}/a?dryRun=All`, undefined, [401, 403, 403, 403, 200]],
    ["POST", "/v1/apply", { items: [] }, [401, 403, 403, 403, 200]],
    ["POST", "/v1/placements", { resources }, [401, 403, 200, 403, 200]],
    ["POST", "/v1/placements?dryRun=true", { resources }, [401, 200, 200, 403, 200]],
    ["DELETE", "/v1/placements/x", undefined, [401, 403, 404, 403, 404]],
    ["POST", "/scheduler/nova/external", aNovaRequest(["a"]), [200, 403, 200, 403, 200]],
  ])("%s %s", async (method, path, body, want) => {
    const statuses = [];
    for (const role of ["", "reader", "scheduler", "agent", "operator"]) {
      statuses.push((await as(role).call(method, path, body)).status);
    }
    expect(statuses).toEqual(want);
  });

  test("commands take a token from a file or a variable, and none is logged", async () => {
    const results = await Promise.all([
      server.cli(["status"]),
      server.cli(["status"], { env: { BERTH_TOKEN: "wrong-7f3a9c41d2e8b605" } }),
      server.cli(["status"], { env: { BERTH_TOKEN: "reader-7f3a9c41d2e8b605" } }),
      server.cli([
        "status",
        "--token-file",
        fileWith("file", `\uFEFF${tokens.replaceAll("\n", "\r\n")}`),
      ]),
      server.cli(["status", "--token-file", fileWith("file", "\n")]),
    ]);
    expect(results).toMatchObject([
      { code: 1, stderr: expect.stringContaining("--token-file or BERTH_TOKEN") },
      { code: 1, stderr: "error: this token is not known\n" },
      { code: 0 },
      { code: 0 },
      { code: 1, stderr: expect.stringContaining("holds no token") },
    ]);
    expect(server.lines.join()).not.toContain("-7f3a9c41d2e8b605");
  });
});

test("without tokens, a web page cannot drive the server", async () => {
  const { url } = await startBerth();
  async function statusWith(headers) {
    const [response] = await once(get(`${url}/v1/status`, { headers }), "response");
    return response.resume().statusCode;
  }
  expect(await statusWith({ origin: url })).toBe(200);
  expect(await statusWith({ origin: "https://page.example" })).toBe(403);
  expect(await statusWith({ host: "page.example", origin: "http://page.example" })).toBe(403);
});

test("TLS is served, and a command trusts only the CA that it is given", async () => {
  const { cert, key } = selfSignedCertificate();
  const server = await startBerth({
    args: ["--tls-cert", fileWith("file", cert), "--tls-key", fileWith("file", key)],
  });
  expect(server.url).toMatch(/^https:/);
  const results = await Promise.all([
    server.cli(["status", "--ca-file", fileWith("file", cert)]),
    server.cli(["status"]),
    berth(["status", "--server", server.url.replace("https", "http")]),
  ]);
  expect(results).toMatchObject([
    { code: 0 },
    { code: 3, stderr: expect.stringContaining("--ca-file") },
    { code: 3, stderr: expect.stringContaining("https://") },
  ]);
});
