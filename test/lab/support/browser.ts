import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { onCleanUp } from "../../support/berth.ts";
import { debian } from "./debian.ts";

/** Debian's Chromium, which is installed first if it is missing, or the one in `BERTH_CHROMIUM`. */
export async function chromiumProgram() {
  const { BERTH_CHROMIUM: own } = process.env;
  if (own) return own;
  const path = "/usr/bin/chromium";
  const advice = "The lab needs Debian's chromium, and root or sudo once to install it.";
  await debian(advice).installMissing(new Map([["chromium", path]]));
  return path;
}

export async function startBrowser() {
  const executablePath = await chromiumProgram();
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
  });
  onCleanUp(() => browser.close());
  return browser;
}

/** A tab on a server's console. `faults` collects its errors, and its calls to any other origin. */
export async function openTab(browser: Browser, url: string, options = {}) {
  const page = await browser.newPage({
    baseURL: url,
    viewport: { width: 1440, height: 900 },
    ...options,
  });
  page.setDefaultTimeout(45_000);
  const faults: string[] = [];
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) faults.push(message.text());
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => {
    faults.push(`a script opened a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(`${url}/`)) faults.push(`it called ${request.url()}`);
  });
  return {
    page,
    faults,
    card: (name: string | RegExp) => page.getByRole("region", { name, exact: true }),
    rows: (table: string) =>
      page.getByRole("table", { name: table, exact: true }).locator("tbody tr"),
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    link: (name: string) => page.getByRole("link", { name, exact: true }).first(),
    /** Waits until the text is on the page. */
    shows: (text: string | RegExp) =>
      page.getByText(text).filter({ visible: true }).first().waitFor(),
    confirm: (verb: string) =>
      page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click(),
  };
}

/** Every finding of axe on the page as it is, however slight. */
export async function accessibilityFindings(page: Page) {
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    'axe.run({ resultTypes: ["violations"] })',
  );
  return violations.flatMap(({ id, impact, nodes }) =>
    nodes.map(({ html }) => `${id} (${impact}): ${html}`),
  );
}
