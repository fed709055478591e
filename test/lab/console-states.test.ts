import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, clientOf, fileWith, startBerth } from "../support/berth.ts";
import { aHostWith, aMaintenance } from "../support/maintenance.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";
import { accessibilityFindings, openTab, startBrowser } from "./support/browser.ts";
import { freePorts } from "./support/programs.ts";

let browser;
beforeAll(async () => {
  browser = await startBrowser();
}, 180_000);
afterAll(cleanUp);

/** Chromium itself logs each call that fails. */
const otherThan = (pattern, faults) => faults.filter((it) => !pattern.test(it));

test("it asks for a token, and a reader is offered no change", async () => {
  const tokens = fileWith(
    "tokens",
    "op-7f3a9c41d2e8b605\nread-7f3a9c41d2e8b605 reader\nnova-7f3a9c41d2e8b605 scheduler\n",
  );
  const { url } = await startBerth({ args: ["--token-file", tokens] });
  const operator = clientOf(url, { authorization: "Bearer op-7f3a9c41d2e8b605" });
  await operator.apply(
    aHostWith("a", { big: 8 }),
    aHostWith("b", { other: 6 }),
    aHostWith("c", {}, { zone: "az-c" }),
  );
  await operator.apply(aMaintenance("a"));
  const { page, faults, ...tab } = await openTab(browser, url);
  async function signIn(token) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  }
  await page.goto("/console/maintenance");
  await signIn("wrong");
  await tab.shows("This token is not known.");
  expect(await accessibilityFindings(page)).toEqual([]);
  await signIn("nova-7f3a9c41d2e8b605");
  await tab.shows("This token has the role scheduler");

  await signIn("read-7f3a9c41d2e8b605");
  await tab.rows("Queue").getByText("1 workload in the way").waitFor();
  expect(await page.getByRole("main").getByRole("button").count()).toBe(0);
  await page.goto("/console/maintenance/drain?hosts=a");
  await tab.shows("a cannot be emptied");
  expect(await tab.rows("In the way").innerText()).toContain("big");
  await page.goto("/console/maintenance/drain?hosts=c");
  await tab.shows("c can be emptied");
  expect(await tab.button("Start drain…").count()).toBe(0);

  await tab.button("Sign out").click();
  await signIn("op-7f3a9c41d2e8b605");
  await tab.button("Start drain…").click();
  await tab.confirm("Start drain");
  await page.getByRole("article", { name: "c" }).getByText("Empty", { exact: true }).waitFor();
  const ended = await operator.cli(["drain", "c", "--end"], {
    env: { BERTH_TOKEN: "op-7f3a9c41d2e8b605" },
  });
  expect(ended.stdout).toContain("c is out of maintenance");
  await page.getByRole("article").waitFor({ state: "detached" });
  expect(otherThan(/status of 401/, faults)).toEqual([]);
});

test("names that hold HTML stay text, on every page and in every address", async () => {
  const odd = (what) => `<img src=x onerror=alert(1)>${what}/%41?#&'"</b>`;
  const server = await startBerth({ args: ["--shadow"] });
  const host = aHypervisor("odd", {
    status: {
      allocation: { cpu: 1, memory: "124Gi" },
      instances: [{ id: odd("vm") }],
      traits: [odd("trait")],
      conditions: [{ type: "Ready", status: "True", message: odd("condition") }],
    },
  });
  host.metadata.annotations = { "berth/nova-host": odd("host"), "berth/nova-zone": odd("zone") };
  await server.apply(
    ...[host, aHypervisor("plain"), aPipeline("odd", { description: odd("pipeline") })],
    aReservation("odd", { host: "plain", project: odd("project") }),
    {
      ...{ apiVersion: "offloading.liqo.io/v1beta1", kind: "VirtualNode" },
      metadata: { name: "burst", namespace: "default" },
      spec: {
        clusterID: "remote",
        kubeconfigSecretRef: { name: "remote" },
        resourceQuota: { hard: { cpu: "500m", memory: "1Gi", pods: 10 } },
      },
    },
  );
  await server.nova(aNovaRequest({ [odd("host")]: 2, plain: 1 }, { id: odd("workload") }));
  const { page, faults, ...tab } = await openTab(browser, server.url);
  async function showsAsText(...names) {
    for (const name of names) await tab.shows(odd(name));
    expect(await page.locator("main img").count()).toBe(0);
  }
  await page.goto("/console/shadow");
  expect(await tab.rows("Vetoes").innerText()).toMatch(/plain\s+Memory is short/);
  expect(await accessibilityFindings(page)).toEqual([]);
  await tab.link(odd("workload")).click();
  await tab.shows("which Berth would have vetoed");
  await showsAsText("workload", "host");
  await tab.link(odd("host")).click();
  await page.reload();
  await showsAsText("host", "zone", "vm", "trait", "condition");
  await tab.link("Fleet").click();
  await page.getByRole("searchbox").fill(odd("host"));
  await tab.shows("1 of 2 hosts");
  await page.getByRole("listbox").focus();
  await showsAsText("zone", "host");
  await tab.link("Reservations").click();
  await tab.link(odd("project")).click();
  await tab.shows("1 reservation");
  await showsAsText("project");
  await page.goto("/console/pipelines?name=odd");
  await showsAsText("pipeline");
  await tab.link("Sources").click();
  expect(await tab.rows("Virtual nodes").innerText()).toMatch(/default\/burst.*remote\s+500m cpu/s);
  expect(faults).toEqual([]);
});

test("it says what to do when there is nothing, what is wrong, and when the server is gone", async () => {
  const [port] = await freePorts(1);
  const args = ["--listen", `127.0.0.1:${port}`];
  const server = await startBerth({ args });
  const { page, faults, ...tab } = await openTab(browser, server.url);
  for (const [path, words] of [
    ["decisions", "No decisions yet"],
    ["maintenance", "No host is in maintenance"],
    ["reservations", "Nothing is reserved"],
    ["fleet/nobody", 'has no host "nobody"'],
    ["decisions/nothing", "The journal has no decision"],
    ["try?cpu=1&memory=lots", "must be a quantity"],
    ["nowhere", "No such page"],
    ["fleet", "No hosts yet"],
  ]) {
    await page.goto(`/console/${path}`);
    await tab.shows(words);
  }
  await server.apply(aHypervisor("a"), aHypervisor("b"));
  await tab.card("az-a").getByText("2 hosts").waitFor();

  await server.stop();
  await tab.shows("The connection to Berth is lost");
  expect(await tab.card("az-a").innerText()).toContain("2 hosts");
  expect(await accessibilityFindings(page)).toEqual([]);
  await (await startBerth({ args })).apply(aHypervisor("c"));
  await tab
    .card("az-a")
    .getByText(/^1 host$/)
    .waitFor();
  await page.getByText("The connection to Berth is lost").waitFor({ state: "detached" });
  expect(otherThan(/^Failed to load resource/, faults)).toEqual([]);
});
