import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { root } from "../../support/berth.ts";
import { debian } from "./debian.ts";
import { outputOf } from "./programs.ts";

/** Debian's own, which alone sees Debian's packages. */
export const python = "/usr/bin/python3";
export const scripts = join(root, "test/lab/support/openstack");
export const password = "lab-password";
export const pythonEnv = {
  PYTHONWARNINGS: "ignore",
  PYTHONDONTWRITEBYTECODE: "1",
  PYTHONPATH: join(root, "integrations/nova"),
  no_proxy: "127.0.0.1",
};

const packages = new Map(
  ["keystone", "nova", "placement"].map((name) => [
    `python3-${name}`,
    `/usr/lib/python3/dist-packages/${name}/__init__.py`,
  ]),
);

const advice = `The OpenStack lab needs Debian 12, and root or sudo without a password for:
  apt-get install --no-install-recommends ${[...packages.keys()].join(" ")}`;

export const installOpenStack = () => debian(advice).installMissing(packages);

/** Sections of an oslo.config file. A list repeats its key. */
export type Ini = Record<string, Record<string, unknown>>;

export function writeIni(path: string, ...layers: Ini[]) {
  const merged: Ini = {};
  for (const [name, values] of layers.flatMap(Object.entries)) {
    merged[name] = { ...merged[name], ...values };
  }
  const lines = Object.entries(merged).flatMap(([name, values]) => [
    `[${name}]`,
    ...Object.entries(values).flatMap(([key, value]) =>
      [value ?? []].flat().map((it) => `${key} = ${it}`),
    ),
  ]);
  writeFileSync(path, `${lines.join("\n")}\n`);
}

/** Relative, since Nova stores these addresses and the folder is copied. */
const database = (name: string) => ({
  connection: `sqlite:///${name}.db`,
  sqlite_synchronous: false,
});

export const storage = {
  keystone: {
    database: database("keystone"),
    fernet_tokens: { key_repository: "fernet" },
    fernet_receipts: { key_repository: "fernet" },
    identity: { password_hash_rounds: 4 },
  },
  placement: { placement_database: database("placement") },
  nova: {
    DEFAULT: { transport_url: "fake:/" },
    api_database: database("nova_api"),
    database: database("nova"),
  },
};

async function makeDatabases(cwd: string) {
  for (const [name, ini] of Object.entries(storage)) writeIni(join(cwd, `${name}.conf`), ini);
  mkdirSync(join(cwd, "fernet"), { mode: 0o700 });
  async function manage(service: string, ...commands: string[][]) {
    const main = `import sys; from ${service}.cmd.manage import main; sys.exit(main())`;
    for (const command of commands) {
      const args = ["-c", main, "--config-file", `${service}.conf`, ...command];
      await outputOf(python, args, { cwd, env: pythonEnv });
    }
  }
  const { uid, gid } = userInfo();
  await Promise.all([
    manage(
      "nova",
      ["api_db", "sync"],
      ["cell_v2", "map_cell0", "--database_connection", database("nova_cell0").connection],
      ["cell_v2", "create_cell", "--name", "cell1"],
      ["db", "sync"],
    ),
    manage(
      "keystone",
      ["db_sync"],
      ["fernet_setup", "--keystone-user", `${uid}`, "--keystone-group", `${gid}`],
      ["bootstrap", "--bootstrap-password", password, "--bootstrap-region-id", "RegionOne"],
    ),
    manage("placement", ["db", "sync"]),
  ]);
}

/** Fills a folder with the databases of an empty cloud, which are made once for each release. */
export async function copyEmptyCloud(folder: string) {
  await installOpenStack();
  const versions = await outputOf("dpkg-query", ["--show", ...packages.keys()]);
  const key = createHash("sha256").update(versions + JSON.stringify(storage));
  const clean = join(root, ".lab", `openstack-${key.digest("hex").slice(0, 12)}`);
  if (!existsSync(clean)) {
    mkdirSync(join(root, ".lab"), { recursive: true });
    const draft = mkdtempSync(`${clean}-draft-`);
    try {
      await makeDatabases(draft);
      if (!existsSync(clean)) renameSync(draft, clean);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  cpSync(clean, folder, { recursive: true });
}
