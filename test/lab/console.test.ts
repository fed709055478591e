import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { cleanUp, clientOf, eventually, launch, program } from "../support/berth.ts";
import { accessibilityFindings, openTab, startBrowser } from "./support/browser.ts";

let browser;
let demo;
let tab;
let page;

beforeAll(async () => {
  const started = launch(process.execPath, [program, "demo", "--listen", "127.0.0.1:0"]);
  browser = await startBrowser();
  demo = clientOf((await started.lineMatching(/^Serving on (\S+)\. /))[1]);
}, 180_000);
afterAll(cleanUp);

beforeEach(async () => {
  tab = await openTab(browser, demo.url);
  page = tab.page;
});
afterEach(async () => {
  await page.close();
  expect(tab.faults).toEqual([]);
});

const expectAccessible = async () => expect(await accessibilityFindings(page)).toEqual([]);
const hasRows = (table, count) => eventually(async () => (await tab.rows(table).count()) === count);

// The demo's own VMs and drains keep to the other zones, so az-b's figures stand still.

test("the map leads to a host by keyboard and by pointer, and its search can be shared", async () => {
  await page.goto("/");
  const map = page.getByRole("listbox", { name: "Hosts in az-b" });
  await map.focus();
  await map.getByRole("option", { name: /^b-gpu-01: Open, Memory \d+% used/ }).waitFor();
  await expectAccessible();
  for (const key of ["End", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("heading", { name: "b-small-29" }).waitFor();
  const { workloads } = await demo.get("/v1/hosts/b-small-29");
  await hasRows("Workloads", workloads.length);
  expect(await page.getByRole("main").innerText()).toMatch(
    /Cell 0.*Cell 1.*HW_CPU_X86_AVX2.*Ready/s,
  );
  await expectAccessible();

  await page.goBack();
  await page.getByRole("searchbox").fill("az-b HANA");
  await tab.shows("12 of 300 hosts");
  await page.reload();
  await tab.link("List").click();
  await hasRows("Hosts", 12);
  await expectAccessible();
  await tab.link("Map").click();
  await map.click({ position: { x: 50, y: 10 } });
  await page.getByRole("heading", { name: "b-hana-02" }).waitFor();
});

test("the map draws a claim as held, for as long as it is open", async () => {
  const body = { id: "drawn", zone: "az-b", resources: { cpu: 8, memory: "48Gi" } };
  const [host] = (await demo.place({ ...body, dryRun: true })).hosts;
  await page.goto(`/console/fleet?q=${host}`);
  const picture = () => page.locator(".map canvas").evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await demo.place(body);
  await tab.card("az-b").getByText("48 GiB held").waitFor();
  expect(await picture()).not.toBe(before);
  await demo.call("DELETE", "/v1/placements/drawn");
  await eventually(async () => (await picture()) === before);
});

test("decisions arrive live, can be searched, and explain themselves", async () => {
  await page.goto("/console/decisions");
  await tab.rows("Decisions").first().waitFor();
  await expectAccessible();
  await page.getByRole("searchbox").fill("NEWCOM");
  await tab.shows("No decision matches");
  const wish = { id: "newcomer", zone: "az-b", pipeline: "cool-first", dryRun: true };
  await demo.place({ ...wish, resources: { cpu: 8, memory: "64Gi" } });
  await hasRows("Decisions", 1);
  await tab.link("newcomer").click();

  const { host, explanation } = await demo.explain("newcomer");
  await tab.shows(`Berth would place it on ${host}.`);
  const left = await tab.card("Filters").locator(".number").allInnerTexts();
  expect([left[0], left[1], left.at(-1)]).toEqual(["300", "100", `${explanation.accepted}`]);
  const best = await tab.card("Best hosts").innerText();
  for (const { step, share } of explanation.best[1].shares.filter((it) => it.share)) {
    expect(best).toContain(step);
    expect(best).toContain(Math.abs(share).toFixed(4));
  }
  expect(best).toContain("cpu-busy-pct");
  expect(await tab.rows("Nearest misses").first().innerText()).toContain(
    explanation.misses[0].host,
  );
  const ask = async (name) => {
    await page.getByLabel("Host", { exact: true }).fill(name);
    await page.keyboard.press("Enter");
  };
  await ask("a-hana-12");
  await tab.card("Why not this host?").getByText("Is in zone az-a, not az-b.").waitFor();
  await ask(explanation.best[2].host);
  await tab.shows("was accepted, and came in place 3");
  await expectAccessible();
});

test("Try makes a dry run, and counts as the API does, with and without hosts", async () => {
  await page.goto("/console/try");
  const entries = {
    CPUs: "16",
    Memory: "128 GiB",
    Zone: "az-b",
    "Also count without": "b-large-13, b-large-08",
  };
  for (const [label, text] of Object.entries(entries)) {
    await page.getByLabel(label, { exact: true }).fill(text);
  }
  await tab.button("Try it").click();
  const vm = { resources: { cpu: 16, memory: "128Gi" }, zone: "az-b" };
  const fits = async (more) =>
    (await demo.call("POST", "/v1/capacity", { ...vm, ...more })).body.fits;
  const all = await fits({});
  const fewer = await fits({ without: ["b-large-13", "b-large-08"], rehome: true });
  expect(fewer).toBeLessThan(all);
  await tab
    .card("How many more fit")
    .getByText(new RegExp(`^${all} more`))
    .waitFor();
  await tab
    .card(/^Without b-large-13/)
    .getByText(new RegExp(`^${fewer} more`))
    .waitFor();
  await expectAccessible();
  await tab.link("See the whole explanation").click();
  await tab.shows("None: this was a dry run");
});

test("a refusal's remedy is carried out once it is confirmed", async () => {
  await page.goto("/console/decisions/giant");
  await tab.shows(/^Not now: \d+ of 300 hosts could take it later/);
  await tab.shows(/After \d moves?, it fits on b-large/);
  await tab.button("Make room…").click();
  await expectAccessible();
  await tab.confirm("Make room");
  await tab.shows(/No move is needed.*The room is held/);
  await tab.button("Cancel remedy…").click();
  await tab.confirm("Cancel remedy");
  await tab.button("Cancel remedy…").waitFor({ state: "detached" });
  const { items } = await demo.get("/v1/hosts");
  expect(items.filter(({ zone, held }) => zone === "az-b" && held.memory)).toEqual([]);
});

test("a drain is previewed, started, followed and cancelled", async () => {
  const host = "b-large-02";
  const closed = async () => (await demo.get(`/v1/hosts/${host}`)).closed;
  await page.goto(`/console/fleet/${host}`);
  await tab.link("Preview a drain").click();
  await tab.shows(new RegExp(`${host} can be emptied with \\d+ moves`));
  await expectAccessible();
  await tab.button("Start drain…").click();
  await page.keyboard.press("Escape");
  expect(await closed()).toBeUndefined();

  await tab.button("Start drain…").click();
  await page.getByLabel("Reason").fill("New fans");
  await tab.confirm("Start drain");
  const request = page.getByRole("article", { name: host });
  await request.getByText("Moving", { exact: true }).first().waitFor();
  await request.getByText(/^[1-9]\d* of \d+ moves done/).waitFor();
  expect(await closed()).toContain("New fans");
  await tab.rows("Queue").getByText("maxParallelOperations is 2").first().waitFor();
  await expectAccessible();
  await request.getByRole("button", { name: "Cancel drain…" }).click();
  await tab.confirm("Cancel drain");
  await request.waitFor({ state: "detached" });
  expect(await closed()).toBeUndefined();
});

test("reservations are shown by project, down to their hosts", async () => {
  await page.goto("/console/reservations");
  const rowOf = (project) => tab.rows("Projects").filter({ hasText: project });
  expect(await rowOf("payroll").innerText()).toMatch(/4\sCPU, 16\sGiB\s+12\sCPU, 48\sGiB\s+–/);
  await expectAccessible();
  await tab.link("archive").click();
  expect(await tab.rows("Reservations").innerText()).toMatch(/NoHostsFound.*48\sCPU, 720\sGiB/s);
  await expectAccessible();
  await page.goBack();
  await tab.link("payroll").click();
  await tab.rows("Reservations").getByRole("link").click();
  expect(await tab.rows("Holds").allInnerTexts()).toContainEqual(
    expect.stringMatching(/payroll-close.*48\sGiB vacant/s),
  );
});

test("pipelines and sources show their health as it changes", async () => {
  await page.goto("/console/pipelines");
  await page.getByRole("link", { name: "cool-first Ready" }).click();
  expect(await tab.card("cool-first").innerText()).toMatch(/filter_correct_az.*host_metric/s);
  await expectAccessible();
  await tab.link("Sources").click();
  expect(await tab.rows("Datasources").innerText()).toMatch(/cpu-busy-pct.*Ready.*300/s);
  expect(await tab.rows("Knowledge").innerText()).toMatch(/host-load.*Ready.*300/s);
  await tab.card("Virtual nodes").getByText("There are none").waitFor();
  await expectAccessible();
  await demo.call("DELETE", "/apis/cortex.cloud/v1alpha1/knowledges/host-load");
  await tab.card("Knowledge").getByText("There is none").waitFor();
  await page.goto("/console/pipelines?name=cool-first");
  await tab.shows(/^Left out: .*host-load/);
});

test("every page fits a phone, and is accessible in the dark", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto("/");
  await tab.button("Switch to the dark theme").click();
  for (const path of [
    ...["fleet", "fleet/b-hana-01", "decisions?outcome=refused", "decisions/database", "shadow"],
    ...["try?cpu=4&memory=16Gi", "maintenance", "reservations", "pipelines", "sources"],
  ]) {
    await page.goto(`/console/${path}`);
    await page.getByRole("heading", { level: 1 }).waitFor();
    await eventually(async () => (await page.locator(".loading").count()) === 0);
    const look = await page.evaluate(
      "[document.documentElement.scrollWidth, getComputedStyle(document.body).colorScheme]",
    );
    expect([look, await accessibilityFindings(page)], path).toEqual([[360, "dark"], []]);
  }
});

test("a hidden tab asks nothing", async () => {
  await page.clock.install();
  await page.goto("/");
  await tab.rows("Latest decisions").first().waitFor();
  const become = (state) =>
    page.evaluate((state) => {
      Object.defineProperty(document, "visibilityState", { value: state, configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    }, state);
  await page.evaluate(() => {
    const real = window.fetch;
    window.calls = 0;
    window.fetch = (...args) => {
      window.calls += Number(document.visibilityState === "hidden");
      return real(...args);
    };
  });
  await become("hidden");
  await page.clock.runFor(120_000);
  expect(await page.evaluate("window.calls")).toBe(0);
  await Promise.all([page.waitForRequest(/\/v1\/hosts\?.*since=/), become("visible")]);
});
