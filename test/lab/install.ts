// Installs what the lab lacks before any test runs, since two test files cannot use apt at once.
import { cleanUp, temporaryFolder } from "../support/berth.ts";
import { chromiumProgram } from "./support/browser.ts";
import { prepareLibvirtLab } from "./support/libvirt-packages.ts";
import { copyEmptyCloud } from "./support/openstack-setup.ts";
import { programs } from "./support/programs.ts";
import { prometheusPrograms } from "./support/prometheus.ts";
import { installStorageServices } from "./support/storage-packages.ts";

async function fromDebian() {
  await prepareLibvirtLab();
  await prometheusPrograms();
  await installStorageServices();
  await chromiumProgram();
  await copyEmptyCloud(temporaryFolder());
}

console.log("Installing what the lab lacks. The first time, this takes a few minutes.");
const results = await Promise.allSettled([programs(), fromDebian()]);
await cleanUp();
for (const result of results) {
  if (result.status === "fulfilled") continue;
  console.error(result.reason.message);
  process.exitCode = 1;
}
